//! Where a connection keeps a secret that it has been given in exchange for the one in its settings.
//!
//! It is sealed with a key made from that first secret, which no store or backup holds. There are two copies.
//! A file in the project is shared by every command on the machine, and an entry in a server's store by all
//! nodes. Each write has a higher serial than the last, and the highest counts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Salt};
use ring::hmac;
use tempfile::NamedTempFile;
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::spawn_blocking;
use weir_value::{Fault, Result, Text, Value, code, json, object, text};

const FOLDER: &str = ".weir-tokens";

/// A server's store, as far as a vault needs it.
pub trait Keeper: Send + Sync {
    fn get(&self, name: Text) -> BoxFuture<'_, io::Result<Option<Vec<u8>>>>;

    fn set(&self, name: Text, sealed: Vec<u8>) -> BoxFuture<'_, io::Result<()>>;
}

pub struct Vault {
    name: Text,
    key: LessSafeKey,
    path: Arc<Path>,
    keeper: Option<Arc<dyn Keeper>>,
    /// The last that was read or written, even if the writing failed.
    latest: Mutex<Entry>,
}

#[derive(Clone, Default)]
struct Entry {
    serial: i64,
    content: Value,
}

/// While it lives, no other process on the machine has this vault open.
pub struct OpenVault<'v> {
    vault: &'v Vault,
    latest: MutexGuard<'v, Entry>,
    /// `None` if a server may not write in its project.
    lock: Option<File>,
}

impl Vault {
    pub(super) fn new(project: &Path, keeper: Option<Arc<dyn Keeper>>, first_secret: &str) -> Self {
        let material = Salt::new(HKDF_SHA256, b"weir vault").extract(first_secret.as_bytes());
        let sound = "these lengths are within what HKDF gives";
        let key = UnboundKey::from(material.expand(&[b"key"], &CHACHA20_POLY1305).expect(sound));
        let naming = hmac::Key::from(material.expand(&[b"name"], hmac::HMAC_SHA256).expect(sound));
        let name = hex::encode(&hmac::sign(&naming, b"").as_ref()[..16]);
        Self {
            path: project.join(FOLDER).join(&name).into(),
            name: text!("vault:{name}"),
            key: LessSafeKey::new(key),
            keeper,
            latest: Mutex::default(),
        }
    }

    pub async fn open(&self) -> Result<OpenVault<'_>> {
        let latest = self.latest.lock().await;
        let lock = match self.on_disk(|path| lock(&path.with_extension("lock"))).await {
            Err(error) if self.keeper.is_none() => return Err(trouble(error)),
            lock => lock.ok(),
        };
        Ok(OpenVault { vault: self, latest, lock })
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let path = Arc::clone(&self.path);
        let done = spawn_blocking(move || work(&path)).await?;
        done.map_err(|error| io::Error::new(error.kind(), format!("{FOLDER}: {error}")))
    }

    fn seal(&self, Entry { serial, content }: &Entry) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_LEN] = rand::random();
        let mut sealed = object! {"serial" => *serial, "content" => content}.to_text()?.as_bytes().to_vec();
        let sealing =
            self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut sealed);
        sealing.expect("a text is far shorter than what can be sealed");
        Ok([&nonce[..], &sealed].concat())
    }

    /// A damaged copy counts as none, so that the other can stand in for it.
    fn unseal(&self, mut sealed: Vec<u8>) -> Option<Entry> {
        let (nonce, rest) = sealed.split_first_chunk_mut()?;
        let plain = self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), rest).ok()?;
        let entry = json::parse(plain).ok()?;
        Some(Entry {
            serial: entry.get("serial")?.to_number()?.as_i64()?,
            content: entry.get("content")?.clone(),
        })
    }
}

impl OpenVault<'_> {
    /// Whether others, whom the lock does not reach, may be writing too.
    pub fn is_shared_by_nodes(&self) -> bool {
        self.vault.keeper.is_some()
    }

    /// Null if nothing was ever written. It makes up for a write that has failed, or fails too.
    pub async fn read(&mut self) -> Result<Value> {
        let vault = self.vault;
        let in_file = match vault.on_disk(|path| fs::read(path)).await {
            Err(error) if self.lock.is_some() && error.kind() != io::ErrorKind::NotFound => {
                return Err(trouble(error));
            }
            read => read.ok(),
        };
        let in_store = match &vault.keeper {
            Some(keeper) => keeper.get(vault.name.clone()).await.map_err(trouble)?,
            None => None,
        };
        let copies = [in_file, in_store].into_iter().filter_map(|sealed| vault.unseal(sealed?));
        match copies.max_by_key(|entry| entry.serial).unwrap_or_default() {
            kept if kept.serial >= self.latest.serial => *self.latest = kept,
            _ => self.save().await?,
        }
        Ok(self.latest.content.clone())
    }

    pub async fn write(&mut self, content: Value) -> Result<()> {
        *self.latest = Entry { serial: self.latest.serial + 1, content };
        self.save().await
    }

    /// One copy is enough.
    async fn save(&self) -> Result<()> {
        let (vault, sealed) = (self.vault, self.vault.seal(&self.latest)?);
        let for_file = sealed.clone();
        let in_file = vault.on_disk(move |path| replace(path, &for_file)).await;
        match &vault.keeper {
            Some(keeper) => in_file.or(keeper.set(vault.name.clone(), sealed).await).map_err(trouble),
            None => in_file.map_err(trouble),
        }
    }
}

fn folder_of(path: &Path) -> PathBuf {
    path.with_file_name("")
}

fn lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(folder_of(path))?;
    fs::write(path.with_file_name(".gitignore"), "*\n")?;
    let file = File::create(path)?;
    file.lock().map(|()| file)
}

fn replace(path: &Path, sealed: &[u8]) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(folder_of(path))?;
    draft.write_all(sealed)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    crate::file::flush_folder(&folder_of(path))
}

fn trouble(error: io::Error) -> Fault {
    Fault::new(code::CONNECTION, text!("the refresh token cannot be kept: {error}"))
}
