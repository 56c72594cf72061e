//! One open connection.

use std::future::poll_fn;
use std::ops::{Deref, DerefMut};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::AbortHandle;
use tokio_postgres::{AsyncMessage, Client, Notification, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::CONNECT_TIMEOUT;

/// A [`Client`] with the task that serves its socket. Dropping it closes the socket at once.
pub struct Connection {
    client: Client,
    driver: AbortHandle,
    tls: MakeRustlsConnect,
}

impl Connection {
    pub(crate) fn drive(
        client: Client,
        mut socket: tokio_postgres::Connection<Socket, impl AsyncRead + AsyncWrite + Unpin + Send + 'static>,
        tls: MakeRustlsConnect,
        mut hear: impl FnMut(Notification) + Send + 'static,
    ) -> Self {
        let driver = tokio::spawn(async move {
            // An error needs no report here, since every query then fails with one.
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    hear(notification);
                }
            }
        });
        Self { client, driver: driver.abort_handle(), tls }
    }

    /// Asks the server to stop the query that is under way when this is awaited. The server never says whether
    /// it has, and may yet stop a later one, so the connection is best dropped. The future outlives it.
    pub fn cancel_query(&self) -> impl Future<Output = ()> + Send + use<> {
        let (token, tls) = (self.client.cancel_token(), self.tls.clone());
        async move { _ = tokio::time::timeout(CONNECT_TIMEOUT, token.cancel_query(tls)).await }
    }
}

impl Deref for Connection {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Connection {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}
