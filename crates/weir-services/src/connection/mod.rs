//! The connections of a project. Each is opened when it is first used, and then shared by all runs.

mod opening;
mod secrets;
mod vault;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use weir_model::{Connection, Entries, Field, Variant};
use weir_value::{Fault, Object, Result, Text, Value, code, nearest, text};

pub use self::opening::Opening;
use self::opening::SecretFiles;
pub use self::secrets::Secrets;
pub use self::vault::{Keeper, OpenVault, Vault};
use crate::http::Api;
use crate::session::lock;

/// The live side of one type of connection: its pool, and whatever else its calls share.
pub trait Connector: Sized + Send + Sync + 'static {
    type Declared: Variant<Connection>;

    /// Reads the secrets. It reaches no server, and needs no async runtime.
    fn open(declared: &Self::Declared, opening: &mut Opening<'_>) -> Result<Self>;

    /// Logs in and changes nothing. It says in a few words what it has reached.
    fn test(&self) -> impl Future<Output = Result<Text>> + Send;
}

pub struct Connected<C: ?Sized> {
    pub name: Text,
    pub secrets: Arc<Secrets>,
    connector: C,
}

impl<C: ?Sized> Deref for Connected<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.connector
    }
}

impl<C> Connected<C> {
    /// Every fault of a connection goes through this, which names it and hides its secrets.
    pub fn blame(&self, fault: Fault) -> Fault {
        blame(&self.name, &self.secrets, fault)
    }
}

fn blame(name: &str, secrets: &Secrets, fault: Fault) -> Fault {
    secrets.hide_in_fault(fault).within(format_args!("connection `{name}`"))
}

pub(crate) fn unusable(cause: impl Into<Text>) -> Fault {
    Fault::new(code::CONNECTION, cause)
}

/// What is sent there does not leave the machine, and so needs no TLS.
pub(crate) fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

#[derive(Default)]
pub struct Connections {
    slots: RwLock<BTreeMap<Text, Arc<Slot>>>,
    keeper: OnceLock<Arc<dyn Keeper>>,
}

struct Slot {
    declared: Connection,
    project: PathBuf,
    /// By the type of connector, since an HTTP connection may serve both calls and callers.
    opened: Mutex<BTreeMap<TypeId, Opened>>,
}

type Opened = (Arc<dyn Any + Send + Sync>, SecretFiles);

impl Connections {
    /// Replaces them all. One that is declared as before stays open, and calls under way keep the old one.
    pub fn declare(&self, project: &Path, declared: &Entries<Connection>) {
        let mut slots = self.slots.write().unwrap_or_else(PoisonError::into_inner);
        let slot = |name: &Text, declared: &Connection| {
            let is_unchanged =
                |old: &&Arc<Slot>| old.declared.write().to_value() == declared.write().to_value();
            slots.get(name).filter(is_unchanged).cloned().unwrap_or_else(|| {
                Arc::new(Slot {
                    declared: declared.clone(),
                    project: project.into(),
                    opened: Mutex::default(),
                })
            })
        };
        *slots = declared.iter().map(|(name, declared)| (name.value.clone(), slot(name, declared))).collect();
    }

    /// Gives the vaults of those that are opened from now on a second copy. Only the first keeper counts.
    pub fn keep_in(&self, keeper: Arc<dyn Keeper>) {
        _ = self.keeper.set(keeper);
    }

    pub fn declaration(&self, name: &str) -> Result<Connection> {
        self.slot(name).map(|slot| slot.declared.clone())
    }

    pub(crate) fn is_declared_as<D: Variant<Connection>>(&self, name: &str) -> bool {
        self.slot(name).is_ok_and(|slot| D::of(&slot.declared).is_some())
    }

    pub fn get<C: Connector>(&self, name: &str) -> Result<Arc<Connected<C>>> {
        let slot = self.slot(name)?;
        let declared = C::Declared::of(&slot.declared).ok_or_else(|| {
            let (found, wanted) = (slot.declared.type_name(), C::Declared::TYPE);
            Fault::input(text!("the connection `{name}` is of type {found}, not {wanted}"))
        })?;
        let mut opened = lock(&slot.opened);
        if let Some((open, files)) = opened.get_mut(&TypeId::of::<C>())
            && !files.have_changed()
            && let Ok(open) = Arc::clone(open).downcast()
        {
            return Ok(open);
        }
        opened.remove(&TypeId::of::<C>());
        let secrets = Arc::new(Secrets::default());
        let mut opening = Opening::new(&slot.project, &secrets, self.keeper.get());
        let connector = C::open(declared, &mut opening).map_err(|fault| blame(name, &secrets, fault))?;
        let files = opening.into_files();
        let open = Arc::new(Connected { name: name.into(), secrets, connector });
        opened.insert(TypeId::of::<C>(), (Arc::clone(&open) as _, files));
        Ok(open)
    }

    /// The one that a call's `connection` names.
    pub(crate) fn named_in<C: Connector>(&self, input: &Object) -> Result<Arc<Connected<C>>> {
        self.get(input.get("connection").and_then(Value::as_str).unwrap_or_default())
    }

    /// What the connection reaches. Needs a Tokio runtime.
    pub async fn test(&self, name: &str) -> Result<Text> {
        match self.slot(name)?.declared {
            Connection::Http(_) => self.test_as::<Api>(name).await,
            Connection::Nats(_) => self.test_as::<crate::nats::Broker>(name).await,
            Connection::S3(_) => self.test_as::<crate::file::remote::S3>(name).await,
            Connection::Sftp(_) => self.test_as::<crate::file::remote::Sftp>(name).await,
            Connection::Smtp(_) => self.test_as::<crate::mail::MailServer>(name).await,
            Connection::Webhook(_) => self.test_as::<crate::webhook::Caller>(name).await,
            Connection::Sql(_) => self.test_as::<crate::sql::Database>(name).await,
            Connection::Unreadable => Err(Fault::input("the connection cannot be used")),
        }
    }

    pub async fn test_as<C: Connector>(&self, name: &str) -> Result<Text> {
        let open = self.get::<C>(name)?;
        let reached = open.test().await.map_err(|fault| open.blame(fault))?;
        Ok(open.secrets.hide(&reached).into())
    }

    fn slot(&self, name: &str) -> Result<Arc<Slot>> {
        let slots = self.slots.read().unwrap_or_else(PoisonError::into_inner);
        slots.get(name).cloned().ok_or_else(|| {
            let hint = nearest(name, slots.keys()).map(|known| text!("; did you mean `{known}`?"));
            let message = text!("weir.yaml has no connection named `{name}`{}", hint.unwrap_or_default());
            Fault::new(code::CONNECTION, message)
        })
    }
}
