//! The store as the place where connections keep what they have sealed.

use std::io;
use std::pin::Pin;
use std::sync::Arc;

use weir_services::connection::Keeper;
use weir_store::Store;
use weir_value::Text;

type Later<'a, T> = Pin<Box<dyn Future<Output = io::Result<T>> + Send + 'a>>;

pub(super) struct InStore(pub Arc<dyn Store>);

impl Keeper for InStore {
    fn get(&self, name: Text) -> Later<'_, Option<Vec<u8>>> {
        Box::pin(async { self.0.entry(name).await.map_err(io::Error::other) })
    }

    fn set(&self, name: Text, sealed: Vec<u8>) -> Later<'_, ()> {
        Box::pin(async { self.0.set_entry(name, Some(sealed)).await.map_err(io::Error::other) })
    }
}
