//! Accepting connections, and seeing to it that no client holds one for nothing.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hyper::StatusCode;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use weir_value::{Duration, object};

use crate::app::App;
use crate::problem::Problem;
use crate::repoll;
use crate::response::{Body, Response};
use crate::telemetry::Level;

/// The request's line and headers.
const HEAD_BYTES: usize = 64 << 10;
/// How many connections over the limit are told so at once. Others wait in the system's backlog.
const TURNED_AWAY: usize = 256;
const BACKLOG: u32 = 4096;
/// The time for a client that is not being served any more.
const BRIEFLY: Duration = Duration::from_secs(2);

pub(crate) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another process take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Whose turn it is on a connection. It counts the changes, so that a request needs no timer of its own.
#[derive(Default)]
pub(crate) struct Turns(AtomicU64);

impl Turns {
    const SERVERS: u64 = 1;

    pub(crate) fn give_to_client(&self) {
        self.0.store((self.0.load(Relaxed) | Self::SERVERS) + 1, Relaxed);
    }

    pub(crate) fn take(&self) {
        self.0.store(self.0.load(Relaxed) | Self::SERVERS, Relaxed);
    }

    /// Ends when one turn of the client's has lasted for `patience`.
    async fn stalled(&self, patience: Duration) {
        const LOOKS: u32 = 4;
        let (mut seen, mut unchanged) = (self.0.load(Relaxed), 0);
        while unchanged < LOOKS {
            sleep(patience / LOOKS).await;
            let now = self.0.load(Relaxed);
            unchanged = if now == seen && now & Self::SERVERS == 0 { unchanged + 1 } else { 0 };
            seen = now;
        }
    }
}

pub(crate) struct Door {
    pub app: Arc<App>,
    pub tls: Option<TlsAcceptor>,
    pub limit: usize,
    pub patience: Duration,
    pub closing: watch::Receiver<bool>,
}

impl Door {
    /// Ends when it is `closing` and the requests under way have their answers.
    pub(crate) async fn serve(self, listener: TcpListener) {
        let door = Arc::new(self);
        let (mut served, mut turned_away) = (JoinSet::new(), JoinSet::new());
        let mut closed = pin!(door.closed());
        loop {
            door.app.telemetry.metrics.connections.store(served.len(), Relaxed);
            tokio::select! {
                biased;
                () = &mut closed => break,
                Some(_) = served.join_next() => {}
                Some(_) = turned_away.join_next() => {}
                stream = door.accept(&listener), if turned_away.len() < TURNED_AWAY => {
                    let has_room = served.len() < door.limit;
                    let tasks = if has_room { &mut served } else { &mut turned_away };
                    tasks.spawn(Arc::clone(&door).attend(stream, has_room));
                }
            }
        }
        drop((listener, turned_away));
        while served.join_next().await.is_some() {}
    }

    async fn closed(&self) {
        let _ = self.closing.clone().wait_for(|&is_closing| is_closing).await;
    }

    async fn accept(&self, listener: &TcpListener) -> TcpStream {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => return stream,
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    let fields = || object! {"error" => error.to_string()};
                    self.app.telemetry.log.write(Level::Error, "cannot accept a connection", fields);
                    sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    async fn attend(self: Arc<Self>, stream: TcpStream, has_room: bool) {
        let turns = Turns::default();
        let _ = stream.set_nodelay(true);
        let talk = async {
            let Some(tls) = &self.tls else { return self.talk(stream, &turns, has_room).await };
            // Boxed, so that a plain connection does not carry the room for one.
            Box::pin(async {
                if let Ok(stream) = tls.accept(stream).await {
                    self.talk(stream, &turns, has_room).await;
                }
            })
            .await;
        };
        tokio::select! {
            biased;
            () = talk => {}
            () = turns.stalled(if has_room { self.patience } else { BRIEFLY }) => {}
        }
    }

    async fn talk(&self, mut stream: impl AsyncRead + AsyncWrite + Unpin, turns: &Turns, has_room: bool) {
        let answer = service_fn(|request| async move {
            turns.take();
            let response = if has_room { self.app.answer(request, turns).await } else { no_room() };
            self.app.telemetry.metrics.count_answer(response.status());
            if let Body::Whole(_) = response.body() {
                turns.give_to_client();
            }
            Ok::<_, Infallible>(response)
        });
        let mut closed = pin!(self.closed());
        {
            let mut http = http1::Builder::new();
            // Most answers are small, and copying one beside its head beats a gathering write.
            http.header_read_timeout(None).max_header_size(HEAD_BYTES).writev(false);
            let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), answer));
            tokio::select! {
                biased;
                _ = repoll::in_place(connection.as_mut()) => {}
                () = &mut closed => {
                    connection.as_mut().graceful_shutdown();
                    return drop(connection.await);
                }
            }
        }
        // Closing with a refused body unread would reset the connection, and take the answer with it.
        let mut nowhere = tokio::io::sink();
        tokio::select! {
            _ = timeout(BRIEFLY, tokio::io::copy(&mut stream, &mut nowhere)) => {}
            () = closed => {}
        }
    }
}

fn no_room() -> Response {
    let detail = "the server has as many connections as it can hold";
    let mut response = Problem::for_now(StatusCode::SERVICE_UNAVAILABLE, detail).into_response();
    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    response
}
