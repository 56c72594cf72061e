//! An HTTP/1.1 client that sends exactly what a test gives it, on a connection for each request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use weir_value::Value;

use super::{PATIENCE, parse, text};

pub(crate) fn connect(address: &str) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(PATIENCE)).map(|()| stream)
}

#[derive(Clone)]
pub(crate) struct Request {
    address: String,
    head: String,
    body: Vec<u8>,
}

impl Request {
    pub(crate) fn new(address: &str, method: &str, target: &str) -> Self {
        let head = format!("{method} {target} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n");
        Self { address: address.into(), head, body: Vec::new() }
    }

    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        self.head += &format!("{name}: {value}\r\n");
        self
    }

    pub(crate) fn body(self, media_type: &str, body: impl AsRef<[u8]>) -> Self {
        let length = body.as_ref().len().to_string();
        self.header("Content-Type", media_type).header("Content-Length", &length).raw_body(body)
    }

    /// With no header to say what or how long it is.
    pub(crate) fn raw_body(self, body: impl AsRef<[u8]>) -> Self {
        Self { body: body.as_ref().into(), ..self }
    }

    pub(crate) fn json(self, json: &str) -> Self {
        self.body("application/json", json)
    }

    #[track_caller]
    pub(crate) fn send(&self) -> Answer {
        self.try_send().unwrap()
    }

    /// For a server that may be killed meanwhile.
    pub(crate) fn try_send(&self) -> io::Result<Answer> {
        Answer::read(self.open()?)
    }

    /// Sends it, and leaves the answer unread.
    pub(crate) fn open(&self) -> io::Result<TcpStream> {
        let mut stream = connect(&self.address)?;
        stream.write_all(&self.bytes()).map(|()| stream)
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        [self.head.as_bytes(), b"\r\n", &self.body].concat()
    }

    /// Returns once the feed is open. Its items are the name and the data of each event.
    pub(crate) fn events(&self) -> impl Iterator<Item = (String, Value)> + use<> {
        // Each event is a chunk of its own, so the lines that give the chunks' sizes stand between events.
        let (began, lines) = (Instant::now(), BufReader::new(self.open().unwrap()).lines());
        let mut lines = lines.map(Result::unwrap).take_while(move |_| began.elapsed() < PATIENCE);
        assert_eq!(lines.next().unwrap(), "HTTP/1.1 200 OK");
        std::iter::from_fn(move || {
            let name = lines.find_map(|line| line.strip_prefix("event: ").map(str::to_owned))?;
            Some((name, parse(lines.next()?.strip_prefix("data: ")?)))
        })
    }
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: String,
}

impl Answer {
    /// Up to the end of the connection.
    pub(crate) fn read(mut stream: impl Read) -> io::Result<Self> {
        let (mut bytes, mut slots) = (Vec::new(), [httparse::EMPTY_HEADER; 32]);
        stream.read_to_end(&mut bytes)?;
        let mut head = httparse::Response::new(&mut slots);
        let httparse::Status::Complete(length) = head.parse(&bytes).map_err(io::Error::other)? else {
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        let lossy = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let headers = head.headers.iter().map(|header| (header.name.to_lowercase(), lossy(header.value)));
        Ok(Self { status: head.code.unwrap(), headers: headers.collect(), body: lossy(&bytes[length..]) })
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The JSON of an answer that must have this status.
    #[track_caller]
    pub(crate) fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:#?}");
        parse(&self.body)
    }

    #[track_caller]
    pub(crate) fn assert_problem(&self, status: u16, part: &str) {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        assert_eq!(self.header("retry-after").is_some(), matches!(status, 429 | 503), "{self:#?}");
        assert_eq!(text(&problem, "status"), status.to_string());
        assert!(text(&problem, "detail").contains(part), "no {part:?} in {problem}");
    }
}
