//! The two pages of the bundle, and what a browser lets each of them do.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    /// Talks only to the daemon that serves it.
    Cockpit,
    /// Holds its own keys, and dials hosts and relays itself.
    Phone,
}

/// The terminal and diagrams need inline styles.
macro_rules! policy {
    ($own:literal) => {
        concat!(
            "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
             img-src 'self' data: blob:; font-src 'self'; worker-src 'self'; \
             frame-ancestors 'none'; base-uri 'none'; form-action 'none'; ",
            $own
        )
    };
}

impl Page {
    pub(crate) fn entry(self) -> &'static str {
        match self {
            Self::Cockpit => "index.html",
            Self::Phone => "phone.html",
        }
    }

    pub(crate) fn is_entry(path: &str) -> bool {
        [Self::Cockpit, Self::Phone].map(Self::entry).contains(&path)
    }

    pub(crate) fn policy(self) -> &'static str {
        match self {
            Self::Cockpit => policy!("connect-src 'self'"),
            Self::Phone => policy!("connect-src 'self' ws: wss:; manifest-src 'self'"),
        }
    }

    pub(crate) fn headers(self) -> [(&'static str, &'static str); 5] {
        [
            ("content-security-policy", self.policy()),
            ("x-content-type-options", "nosniff"),
            ("referrer-policy", "no-referrer"),
            ("cross-origin-resource-policy", "same-origin"),
            match self {
                Self::Cockpit => ("cross-origin-opener-policy", "same-origin"),
                // It is also served over plain HTTP, where a browser reports an opener policy as an error.
                Self::Phone => ("permissions-policy", "camera=(self)"),
            },
        ]
    }
}
