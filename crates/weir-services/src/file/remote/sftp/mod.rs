//! `type: sftp`

mod file;
mod host_keys;
mod session;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use russh::keys::decode_secret_key;
use russh_sftp::protocol::{FileAttributes, OpenFlags, SftpString};
use weir_model::connection;
use weir_value::{Fault, Result, Text, code, text};

use self::file::{Open, Writer};
use self::host_keys::HostKeys;
use self::session::{Login, Session};
use super::super::volume::{Facts, Kind, Listed, if_there, taken};
use super::{Pieces, RUNTIME, Server, Upload, is_unreachable, test_failure};
use crate::connection::{Connector, Opening};
use crate::session::lock;

/// A session that has not been used for this long is closed.
const IDLE: Duration = Duration::from_secs(60);

pub(crate) struct Sftp {
    login: Login,
    folder: Text,
    /// The session, and when it was last asked for.
    shared: Arc<Shared>,
    /// Held while logging in, with the time and the cause of the last failure.
    logging_in: tokio::sync::Mutex<Option<(Instant, io::Error)>>,
}

type Shared = Mutex<Option<(Arc<Session>, Instant)>>;

impl Connector for Sftp {
    type Declared = connection::Sftp;

    fn open(declared: &connection::Sftp, opening: &mut Opening<'_>) -> Result<Self> {
        let wrong = |cause: Text| Fault::new(code::CONNECTION, cause);
        let mut secret = |given: &Option<_>| given.as_ref().map(|given| opening.secret(given)).transpose();
        let (password, passphrase) = (secret(&declared.password)?, secret(&declared.passphrase)?);
        let key =
            secret(&declared.private_key)?.map(|key| decode_secret_key(key.trim(), passphrase.as_deref()));
        let key = key.transpose().map_err(|error| match error {
            russh::keys::Error::KeyIsEncrypted => wrong("`privateKey` needs a `passphrase`".into()),
            _ if passphrase.is_some() => wrong("`privateKey` cannot be read with that `passphrase`".into()),
            _ => wrong("`privateKey` is not a private key in the format of OpenSSH, PEM or PuTTY".into()),
        })?;
        if key.is_none() && password.is_none() {
            return Err(wrong("it needs a `privateKey` or a `password`".into()));
        }
        let mut plain = |given: &Option<_>| given.as_ref().map(|given| opening.plain(given)).transpose();
        let (port, folder) = (plain(&declared.port)?, plain(&declared.folder)?);
        let port =
            port.map_or(Ok(22), |port| port.parse().map_err(|_| wrong(text!("`{port}` is not a port"))))?;
        let login = Login {
            host: opening.plain(&declared.host)?,
            port,
            host_keys: HostKeys::parse(&opening.plain(&declared.host_key)?)?,
            username: opening.plain(&declared.username)?,
            key: key.map(Arc::new),
            password,
            timeout: super::timeout(declared.timeout),
        };
        let (shared, logging_in) = Default::default();
        Ok(Self { login, folder: folder.unwrap_or_else(|| ".".into()), shared, logging_in })
    }

    async fn test(&self) -> Result<Text> {
        let session = self.login.open().await.map_err(test_failure)?;
        let found = session.judge(session.sftp.stat(self.path("")).await);
        found.map_err(|error| test_failure(error).within(format_args!("the folder `{}`", self.folder)))?;
        let Login { username, host, port, .. } = &self.login;
        Ok(text!("{username}@{host}:{port}, folder {}", self.folder))
    }
}

impl Sftp {
    fn path(&self, key: &str) -> String {
        if key.is_empty() {
            self.folder.to_string()
        } else {
            format!("{}/{key}", self.folder.trim_end_matches('/'))
        }
    }

    /// Those who wait while another logs in share its failure, so a wrong password is tried once for them all.
    async fn session(&self) -> io::Result<Arc<Session>> {
        let (asked, mut failure) = (Instant::now(), self.logging_in.lock().await);
        if let Some((session, used)) = lock(&self.shared).as_mut().filter(|(session, _)| session.is_usable())
        {
            *used = Instant::now();
            return Ok(Arc::clone(session));
        }
        let again = |error: &io::Error| io::Error::new(error.kind(), error.to_string());
        if let Some((_, error)) = failure.as_ref().filter(|(failed, _)| *failed > asked) {
            return Err(again(error));
        }
        self.distrust();
        let opened = self.login.open().await;
        let session = Arc::new(opened.inspect_err(|error| *failure = Some((Instant::now(), again(error))))?);
        *lock(&self.shared) = Some((Arc::clone(&session), Instant::now()));
        RUNTIME.spawn(close_when_idle(Arc::downgrade(&self.shared), Arc::downgrade(&session)));
        Ok(session)
    }

    /// Opens a file to write, and makes its folders if they are missing.
    async fn create(&self, key: &str, flags: OpenFlags, permissions: Option<u32>) -> io::Result<Open> {
        let session = self.session().await?;
        let open = || {
            let attributes = FileAttributes { permissions, ..FileAttributes::empty() };
            session.sftp.open(self.path(key), OpenFlags::WRITE | OpenFlags::CREATE | flags, attributes)
        };
        let handle = match if_there(session.judge(open().await))? {
            Some(handle) => handle,
            None => {
                self.make_folder(folder_of(key)).await?;
                session.judge(open().await)?
            }
        };
        Ok(Open::new(&session, handle))
    }

    /// Without OpenSSH's extension a rename replaces nothing, so the old file steps aside first.
    async fn put_in_place(&self, session: &Session, from: &str, to: &str, overwrite: bool) -> io::Result<()> {
        let rename = async |from: &str, to: &str| {
            session.judge(session.sftp.rename(self.path(from), self.path(to)).await).map(drop)
        };
        if overwrite && session.can_replace {
            return session.judge(session.sftp.posix_rename(self.path(from), self.path(to)).await).map(drop);
        }
        match if_there(self.look(to).await)? {
            None => rename(from, to).await,
            Some(_) if !overwrite => Err(taken()),
            Some(old) => {
                let aside = old.require_file().map(|()| hidden_beside(to))?;
                rename(to, &aside).await?;
                match rename(from, to).await {
                    Ok(()) => self.remove_file(&aside).await,
                    Err(error) => rename(&aside, to).await.and(Err(error)),
                }
            }
        }
    }
}

async fn close_when_idle(shared: Weak<Shared>, session: Weak<Session>) {
    while session.strong_count() > 0 {
        tokio::time::sleep(IDLE / 4).await;
        let Some(shared) = shared.upgrade() else { return };
        lock(&shared).take_if(|(session, used)| Arc::strong_count(session) == 1 && used.elapsed() > IDLE);
    }
}

#[async_trait]
impl Server for Sftp {
    async fn look(&self, key: &str) -> io::Result<Facts> {
        let session = self.session().await?;
        let found = facts(&session.judge(session.sftp.lstat(self.path(key)).await)?.attrs);
        if !found.is_link {
            return Ok(found);
        }
        match session.judge(session.sftp.stat(self.path(key)).await) {
            Ok(onward) => Ok(Facts { is_link: true, ..facts(&onward.attrs) }),
            Err(error) if is_unreachable(&error) => Err(error),
            Err(_) => Ok(found),
        }
    }

    async fn list(&self, key: &str) -> io::Result<Vec<Listed>> {
        let session = self.session().await?;
        let folder = Open::new(&session, session.judge(session.sftp.opendir(self.path(key)).await)?);
        let mut entries = Vec::new();
        loop {
            let files = match session.judge(session.sftp.readdir(&folder.handle).await) {
                Ok(page) if page.files.is_empty() => return Ok(entries),
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(entries),
                page => page?.files,
            };
            for file in files.into_iter().filter(|file| file.filename != "." && file.filename != "..") {
                let found = facts(&file.attrs);
                let (is_folder, facts) =
                    (found.kind == Kind::Folder, Some(found).filter(|found| !found.is_link));
                entries.push(Listed { name: name_of(file.filename), is_folder, facts });
            }
        }
    }

    /// Opening a pipe would hold up all that shares the session, so it looks first.
    async fn fetch(&self, key: &str, offset: u64) -> io::Result<(Facts, Pieces)> {
        self.look(key).await?.require_file()?;
        let session = self.session().await?;
        let opened = session.sftp.open(self.path(key), OpenFlags::READ, FileAttributes::empty()).await;
        let file = Open::new(&session, session.judge(opened)?);
        let facts = file.facts().await?;
        Ok((facts.clone(), file.pieces(offset, facts)))
    }

    fn upload<'a>(&'a self, key: &'a str, overwrite: bool) -> Box<dyn Upload + 'a> {
        Box::new(Draft { server: self, key, overwrite, name: None, writer: None })
    }

    async fn discard(&self, _: &str, draft: &str) -> io::Result<()> {
        self.remove_file(draft).await
    }

    async fn append(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        let old = if_there(self.look(key).await)?;
        old.iter().try_for_each(Facts::require_file)?;
        let file = self.create(key, OpenFlags::APPEND, None).await?;
        let mut writer = Writer::new(file, old.map_or(0, |old| old.size));
        writer.write(bytes).await?;
        writer.close().await.map(drop)
    }

    async fn rename(&self, from: &str, to: &str, overwrite: bool) -> io::Result<bool> {
        self.make_folder(folder_of(to)).await?;
        self.put_in_place(&*self.session().await?, from, to, overwrite).await.map(|()| true)
    }

    async fn remove_file(&self, key: &str) -> io::Result<()> {
        let session = self.session().await?;
        session.judge(session.sftp.remove(self.path(key)).await).map(drop)
    }

    async fn remove_folder(&self, key: &str) -> io::Result<()> {
        let session = self.session().await?;
        session.judge(session.sftp.rmdir(self.path(key)).await).map(drop)
    }

    async fn make_folder(&self, key: &str) -> io::Result<()> {
        if if_there(self.look(key).await)?.is_some() {
            return Ok(());
        }
        if key.is_empty() {
            return Err(io::Error::other(format!("the connection's folder `{}` is not there", self.folder)));
        }
        self.make_folder(folder_of(key)).await?;
        let session = self.session().await?;
        match session.judge(session.sftp.mkdir(self.path(key), FileAttributes::empty()).await) {
            // Another may have been first.
            Err(error) if is_unreachable(&error) || self.look(key).await.is_err() => Err(error),
            _ => Ok(()),
        }
    }

    fn distrust(&self) {
        lock(&self.shared).take();
    }
}

/// A hidden file beside its target, which is renamed when it is whole.
struct Draft<'a> {
    server: &'a Sftp,
    key: &'a str,
    overwrite: bool,
    name: Option<String>,
    writer: Option<Writer>,
}

#[async_trait]
impl Upload for Draft<'_> {
    fn piece_bytes(&self) -> usize {
        self.writer.as_ref().map_or(1, Writer::request_bytes)
    }

    async fn begin(&mut self) -> io::Result<()> {
        let session = self.server.session().await?;
        let old = if_there(session.judge(session.sftp.stat(self.server.path(self.key)).await))?;
        match &old {
            Some(_) if !self.overwrite => return Err(taken()),
            Some(old) => facts(&old.attrs).require_file()?,
            None => {}
        }
        let permissions = old.and_then(|old| old.attrs.permissions).map(|mode| mode & 0o777);
        let name = self.name.insert(hidden_beside(self.key));
        self.writer = Some(Writer::new(self.server.create(name, OpenFlags::TRUNCATE, permissions).await?, 0));
        Ok(())
    }

    async fn write(&mut self, piece: Bytes) -> io::Result<()> {
        self.writer.as_mut().expect("the upload has begun").write(&piece).await
    }

    async fn finish(&mut self, rest: Bytes) -> io::Result<()> {
        self.write(rest).await?;
        let (writer, name) = self.writer.take().zip(self.name.as_ref()).expect("the upload has begun");
        self.server.put_in_place(&*writer.close().await?, name, self.key, self.overwrite).await
    }

    fn ticket(&self) -> Option<String> {
        self.name.clone()
    }
}

fn facts(found: &FileAttributes) -> Facts {
    let kind = match found.permissions.map(|mode| mode & 0o170_000) {
        Some(0o040_000) => Kind::Folder,
        Some(0o120_000) => Kind::DeadEnd,
        Some(0o100_000 | 0) | None => Kind::File,
        Some(_) => Kind::Special,
    };
    let modified = found.mtime.map(|seconds| Duration::from_secs(seconds.into()));
    Facts { kind, is_link: kind == Kind::DeadEnd, size: found.len(), modified, ..Facts::default() }
}

fn name_of(name: SftpString) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(name.into_bytes());
    #[cfg(not(unix))]
    return name.to_string().into();
}

fn folder_of(key: &str) -> &str {
    key.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn hidden_beside(key: &str) -> String {
    let folder = &key[..key.rfind('/').map_or(0, |slash| slash + 1)];
    format!("{folder}.weir-{:016x}.part", rand::random::<u64>())
}
