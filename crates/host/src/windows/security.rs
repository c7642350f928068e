//! Who we are, and access lists that admit nobody else. As with root elsewhere, the system and its administrators
//! do not count as others.
#![allow(unsafe_code)]

use std::{
    io,
    os::windows::io::{AsRawHandle, BorrowedHandle},
    path::Path,
    ptr, slice,
    sync::OnceLock,
};

use windows_sys::Win32::{
    Foundation::LocalFree,
    Security::{Authorization::*, *},
    System::Threading::{GetCurrentProcess, OpenProcessToken},
};

use super::{check, spawn::owned, wide};

/// The system, its administrators, and the two stand-ins for an object's owner.
const TRUSTED: [&str; 4] = ["S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"];
const ALLOWING: u8 = 0;
const DENYING: u8 = 1;

/// The security identifier of the user that this process runs as, in its written form.
pub(super) fn user() -> io::Result<&'static str> {
    static USER: OnceLock<String> = OnceLock::new();
    if let Some(user) = USER.get() {
        return Ok(user);
    }
    // Aligned for pointers, and larger than the structure with the longest identifier.
    let mut room = [0usize; 32];
    let (mut token, mut used) = (ptr::null_mut(), 0);
    // SAFETY: the token is new. On success the room holds a TOKEN_USER, and the identifier that it points to.
    let user = unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let (token, size) = (owned(token)?, size_of_val(&room) as u32);
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            room.as_mut_ptr().cast(),
            size,
            &mut used,
        ))?;
        written((*room.as_ptr().cast::<TOKEN_USER>()).User.Sid)?
    };
    Ok(USER.get_or_init(|| user))
}

/// A security descriptor that the system allocated.
pub(super) struct Descriptor(PSECURITY_DESCRIPTOR);

impl Descriptor {
    /// Names us as the owner, which a process that runs elevated otherwise is not.
    pub fn for_pipe() -> io::Result<Self> {
        Self::parse(&format!("O:{0}D:P(A;;FA;;;{0})", user()?))
    }

    fn parse(text: &str) -> io::Result<Self> {
        let (text, mut made) = (wide(text)?, Self(ptr::null_mut()));
        // SAFETY: the text ends in NUL.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut made.0,
                ptr::null_mut(),
            )
        })?;
        Ok(made)
    }

    /// Valid for as long as `self`.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let size = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: size, lpSecurityDescriptor: self.0, bInheritHandle: 0 }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: it is null, or was allocated for us and is freed once.
        unsafe { LocalFree(self.0) };
    }
}

/// Replaces the access list of a file, or of a folder and all that inherits from it.
pub(super) fn restrict(path: &Path) -> io::Result<()> {
    let handed_down = if path.is_dir() { "OICI" } else { "" };
    let private = Descriptor::parse(&format!(
        "D:P(A;{handed_down};FA;;;{})(A;{handed_down};FA;;;SY)",
        user()?
    ))?;
    let (path, none) = (wide(path)?, ptr::null_mut());
    let (mut is_present, mut is_default, mut list) = (0, 0, ptr::null_mut());
    // SAFETY: the path ends in NUL, and the list lies in the descriptor, which outlives both calls.
    unsafe {
        check(GetSecurityDescriptorDacl(private.0, &mut is_present, &mut list, &mut is_default))?;
        let parts = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
        status(SetNamedSecurityInfoW(
            path.as_ptr(),
            SE_FILE_OBJECT,
            parts,
            none,
            none,
            list,
            ptr::null(),
        ))
    }
}

pub(super) fn is_restricted(path: &Path) -> io::Result<bool> {
    let (path, user, none) = (wide(path)?, user()?, ptr::null_mut());
    let (mut list, mut found) = (ptr::null_mut(), Descriptor(ptr::null_mut()));
    // SAFETY: the path ends in NUL. The list and its entries lie in the descriptor, which outlives their use. An entry
    // is read as an allowing one only if its header says so.
    unsafe {
        let part = DACL_SECURITY_INFORMATION;
        status(GetNamedSecurityInfoW(
            path.as_ptr(),
            SE_FILE_OBJECT,
            part,
            none,
            none,
            &mut list,
            ptr::null_mut(),
            &mut found.0,
        ))?;
        // No list admits everyone.
        if list.is_null() {
            return Ok(false);
        }
        for index in 0..(*list).AceCount {
            let mut entry = ptr::null_mut();
            check(GetAce(list, index.into(), &mut entry))?;
            let is_harmless = match (*entry.cast::<ACE_HEADER>()).AceType {
                DENYING => true,
                ALLOWING => {
                    let who =
                        written((&raw mut (*entry.cast::<ACCESS_ALLOWED_ACE>()).SidStart).cast())?;
                    who == user || TRUSTED.contains(&&*who)
                }
                _ => false,
            };
            if !is_harmless {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Whether our user owns what `handle` leads to.
pub(super) fn is_ours(handle: BorrowedHandle<'_>) -> io::Result<bool> {
    let (mut owner, mut found) = (ptr::null_mut(), Descriptor(ptr::null_mut()));
    let (handle, part, none) =
        (handle.as_raw_handle(), OWNER_SECURITY_INFORMATION, ptr::null_mut());
    // SAFETY: the handle is open, and the owner lies in the descriptor, which outlives its use.
    unsafe {
        status(GetSecurityInfo(
            handle,
            SE_KERNEL_OBJECT,
            part,
            &mut owner,
            ptr::null_mut(),
            none,
            none,
            &mut found.0,
        ))?;
        Ok(!owner.is_null() && written(owner)? == user()?)
    }
}

/// # Safety
/// `identifier` must point to one.
unsafe fn written(identifier: PSID) -> io::Result<String> {
    let mut text = ptr::null_mut();
    // SAFETY: on success the text ends in NUL, and is ours to free.
    unsafe {
        check(ConvertSidToStringSidW(identifier, &mut text))?;
        let length = (0..).take_while(|&index| *text.add(index) != 0).count();
        let written = String::from_utf16_lossy(slice::from_raw_parts(text, length));
        LocalFree(text.cast());
        Ok(written)
    }
}

fn status(code: u32) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}
