//! Puts together what the agent is told: a summary if it needs one, the prompt and its attachments.

use std::path::Path;

use base64::{Engine, engine::general_purpose::STANDARD};
use flowsmith_agents::{Image, Prompt};
use flowsmith_protocol::{Fault, FaultKind};

use crate::Turn;

/// In base64 this is the 5 MB that Anthropic's API takes.
const MAX_IMAGE_BYTES: u64 = 3_750_000;
/// A CLI that echoes a prompt must stay below our limit for one line.
const MAX_IMAGES_BYTES: u64 = 15_000_000;

pub(crate) async fn prompt(turn: &Turn) -> Result<Prompt, Fault> {
    let mut prompt = Prompt::from(turn.prompt.as_str());
    if let (None, Some(summary)) = (&turn.native, &turn.summary) {
        prompt.text = format!("{summary}\n\n{}", turn.prompt);
    }
    if !turn.attachments.is_empty() {
        prompt.text.push_str("\n\nAttached files:");
    }
    let mut room = MAX_IMAGES_BYTES;
    for path in turn.attachments.iter().map(|path| turn.cwd.join(path)) {
        let image = image(&path, &mut room).await.map_err(|error| Fault {
            hint: Some("Attach the file again.".into()),
            ..Fault::new(FaultKind::Other, format!("Cannot read {}: {error}", path.display()))
        })?;
        prompt.images.extend(image);
        prompt.text.push_str(&format!("\n- {}", path.display()));
        prompt.attached.push(path);
    }
    Ok(prompt)
}

/// The file's content, if it is an image that fits in what is left of `room`.
async fn image(path: &Path, room: &mut u64) -> std::io::Result<Option<Image>> {
    let file = tokio::fs::metadata(path).await?;
    if !file.is_file() || file.len() > MAX_IMAGE_BYTES.min(*room) {
        return Ok(None);
    }
    let bytes = tokio::fs::read(path).await?;
    let mime = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => return Ok(None),
    };
    *room -= file.len();
    Ok(Some(Image { mime, base64: STANDARD.encode(bytes) }))
}
