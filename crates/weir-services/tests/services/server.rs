//! A small HTTP/1.1 server on loopback, which answers with exactly the bytes that a test gives it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

pub(crate) struct Server {
    pub origin: String,
    requests: UnboundedReceiver<Seen>,
    closes: UnboundedReceiver<()>,
}

#[derive(Debug, Clone)]
pub(crate) struct Seen {
    /// Counted from 0, in the order of connecting.
    pub connection: usize,
    pub method: String,
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Seen {
    pub(crate) fn header(&self, name: &str) -> Vec<&str> {
        self.headers.iter().filter(|(known, _)| known == name).map(|(_, value)| value.as_str()).collect()
    }
}

pub(crate) fn answer(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let (headers, body) = (headers.iter().flat_map(|line| [line, "\r\n"]).collect::<String>(), body.as_ref());
    [format!("HTTP/1.1 {status} \r\n{headers}Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

impl Server {
    pub(crate) fn ok() -> Self {
        Self::always(answer(200, &[], "done"))
    }

    pub(crate) fn always(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::start(None, move |_, out| out.write_all(&bytes))
    }

    /// An error from `respond` closes the connection.
    pub(crate) fn start(
        tls: Option<Arc<ServerConfig>>,
        respond: impl Fn(&Seen, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let origin = format!("{scheme}://{}", listener.local_addr().unwrap());
        let ((saw, requests), (closed, closes)) = (unbounded_channel(), unbounded_channel());
        let respond = Arc::new(respond);
        thread::spawn(move || {
            for (connection, socket) in listener.incoming().flatten().enumerate() {
                let (tls, respond, saw, closed) = (tls.clone(), respond.clone(), saw.clone(), closed.clone());
                thread::spawn(move || {
                    let _ = match tls.map(|config| ServerConnection::new(config).unwrap()) {
                        Some(tls) => serve(StreamOwned::new(tls, socket), connection, &*respond, &saw),
                        None => serve(socket, connection, &*respond, &saw),
                    };
                    let _ = closed.send(());
                });
            }
        });
        Self { origin, requests, closes }
    }

    pub(crate) fn url(&self, target: &str) -> String {
        format!("{}{target}", self.origin)
    }

    pub(crate) async fn request(&mut self) -> Seen {
        next(&mut self.requests).await
    }

    /// Those that have come and have not been looked at.
    pub(crate) fn requests(&mut self) -> Vec<Seen> {
        std::iter::from_fn(|| self.requests.try_recv().ok()).collect()
    }

    pub(crate) async fn sees_a_connection_close(&mut self) {
        next(&mut self.closes).await;
    }
}

/// The deadline only keeps a failing test from hanging.
async fn next<T>(events: &mut UnboundedReceiver<T>) -> T {
    let event = tokio::time::timeout(Duration::from_secs(20), events.recv()).await;
    event.expect("the server never saw it").unwrap()
}

fn serve(
    stream: impl Read + Write,
    connection: usize,
    respond: &dyn Fn(&Seen, &mut dyn Write) -> io::Result<()>,
    saw: &UnboundedSender<Seen>,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let seen = read_request(&mut stream, connection)?;
        // Reported first, so that a client which has its answer can count on the report.
        let _ = saw.send(seen.clone());
        respond(&seen, stream.get_mut())?;
        stream.get_mut().flush()?;
    }
}

fn read_request(stream: &mut impl BufRead, connection: usize) -> io::Result<Seen> {
    let (mut head, mut slots) = (Vec::new(), [httparse::EMPTY_HEADER; 32]);
    while httparse::Request::new(&mut [httparse::EMPTY_HEADER; 32])
        .parse(&head)
        .map_err(io::Error::other)?
        .is_partial()
    {
        if stream.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut request = httparse::Request::new(&mut slots);
    request.parse(&head).unwrap();
    let header =
        |header: &httparse::Header| (header.name.into(), String::from_utf8_lossy(header.value).into());
    let mut seen = Seen {
        connection,
        method: request.method.unwrap().into(),
        target: request.path.unwrap().into(),
        headers: request.headers.iter().map(header).collect(),
        body: Vec::new(),
    };
    let length = seen.header("content-length").first().map_or(0, |length| length.parse().unwrap());
    stream.take(length).read_to_end(&mut seen.body)?;
    Ok(seen)
}
