//! One answer in one file.
//!
//! A model can repeat anything in its prompt. So an entry is encrypted with a key that comes from
//! the request, and only who has that request can read it. That also shows any damage.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::{Deserialize, Serialize};

use crate::digest::Hasher;
use crate::whole_file::{self, Readers};

/// The first line of a file, with the version of the format. The nonce and the JSON follow.
const HEAD: &[u8] = b"include-commands answer 1\n";
const EXTENSION: &str = "answer";

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub text: String,
    pub is_truncated: bool,
    pub model: Option<String>,
    /// If the fallback answered, the digest of that call.
    pub fallback: Option<String>,
}

/// The place of an entry, and its key.
pub(super) struct Slot {
    path: PathBuf,
    secret: [u8; 32],
}

impl Slot {
    pub fn new(folder: &Path, key: &Hasher) -> Self {
        let derived = |purpose| {
            let mut hasher = key.clone();
            hasher.add("for", purpose);
            hasher
        };
        let path = folder.join(format!("{}.{EXTENSION}", derived("name").finish()));
        Self { path, secret: derived("secret").bytes() }
    }

    fn cipher(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &self.secret).expect("it is 256 bits"))
    }

    /// `None` if there is no entry, or none that is whole and of this version.
    pub fn read(&self) -> Option<Entry> {
        // Opening a FIFO would wait for a writer.
        self.path.is_file().then_some(())?;
        let (file, mut bytes) = (std::fs::File::open(&self.path).ok()?, Vec::new());
        file.take(2 * crate::MOST_BYTES as u64).read_to_end(&mut bytes).ok()?;
        let nonce = Nonce::assume_unique_for_key(*bytes.strip_prefix(HEAD)?.first_chunk()?);
        let sealed = &mut bytes[HEAD.len() + NONCE_LEN..];
        let json = self.cipher().open_in_place(nonce, Aad::from(HEAD), sealed).ok()?;
        serde_json::from_slice(json).ok()
    }

    pub fn write(&self, entry: &Entry) -> io::Result<()> {
        let failed = |_| io::Error::other("it cannot be encrypted");
        let random = ring::rand::generate(&ring::rand::SystemRandom::new());
        let nonce: [u8; NONCE_LEN] = random.map_err(failed)?.expose();
        let (mut json, unique) = (serde_json::to_vec(entry)?, Nonce::assume_unique_for_key(nonce));
        let sealed = self.cipher().seal_in_place_append_tag(unique, Aad::from(HEAD), &mut json);
        sealed.map_err(failed)?;
        whole_file::write(&self.path, &[HEAD, &nonce, &json].concat(), Readers::Owner)
    }

    pub fn remove(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// Removes the entries of `folder` and their drafts, and nothing else. Gives how many there were.
#[cfg(feature = "cli")]
pub(crate) fn clear(folder: &Path) -> io::Result<usize> {
    let is_gone = |why: &io::Error| why.kind() == io::ErrorKind::NotFound;
    let files = match std::fs::read_dir(folder) {
        Err(why) if is_gone(&why) => return Ok(0),
        files => files?,
    };
    let mut removed = 0;
    for file in files {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        let Some((digest, rest)) = name.split_once(&format!(".{EXTENSION}")) else { continue };
        let is_ours = crate::digest::Digest::parse(digest).is_some()
            && (rest.is_empty() || rest.ends_with(whole_file::DRAFT));
        if is_ours {
            match std::fs::remove_file(file.path()) {
                Err(why) if !is_gone(&why) => return Err(why),
                _ => removed += usize::from(rest.is_empty()),
            }
        }
    }
    Ok(removed)
}
