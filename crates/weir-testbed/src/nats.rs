//! A JetStream stream, reached by NATS's plain text protocol and so without Weir's help.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use crate::{address, fresh_name, setting};

/// It takes every subject under its name, and is deleted with this.
pub struct JetStream {
    pub name: String,
}

impl JetStream {
    pub fn create() -> Self {
        Self::with("")
    }

    /// `settings` are further members of its configuration in JSON, each after a comma.
    pub fn with(settings: &str) -> Self {
        let name = fresh_name();
        Self::api(
            &format!("STREAM.CREATE.{name}"),
            &format!(r#"{{"name":"{name}","subjects":["{name}.>"]{settings}}}"#),
        );
        Self { name }
    }

    /// Returns when all are stored.
    pub fn publish(&self, subject: &str, messages: impl IntoIterator<Item = impl AsRef<str>>) {
        let messages: Vec<_> = messages.into_iter().collect();
        exchange(&format!("{}.{subject}", self.name), &messages, messages.len());
    }

    /// `lines` are sent as they are, so they may be malformed.
    pub fn publish_with_headers(&self, subject: &str, lines: &[u8], message: &str) {
        let (subject, block) =
            (format!("{}.{subject}", self.name), [&b"NATS/1.0\r\n"[..], lines, b"\r\n\r\n"].concat());
        converse(true, 1, |inbox| {
            let head = format!("HPUB {subject} {inbox} {} {}\r\n", block.len(), block.len() + message.len());
            [head.as_bytes(), &block[..], message.as_bytes(), b"\r\n"].concat()
        });
    }

    /// Has `count` messages delivered to a client that never acknowledges them.
    pub fn deliver_and_forget(&self, consumer: &str, count: usize) {
        exchange(&format!("$JS.API.CONSUMER.MSG.NEXT.{}.{consumer}", self.name), &[count.to_string()], count);
    }

    pub fn add_consumer(&self, consumer: &str, settings: &str) {
        let request = format!(
            r#"{{"stream_name":"{}","config":{{"durable_name":"{consumer}",{settings}}}}}"#,
            self.name
        );
        Self::api(&format!("CONSUMER.DURABLE.CREATE.{}.{consumer}", self.name), &request);
    }

    /// A number in the stream's state, such as `messages` or `consumer_count`.
    pub fn figure(&self, name: &str) -> usize {
        let info = Self::api(&format!("STREAM.INFO.{}", self.name), "");
        let (_, rest) = info.split_once(&format!("\"{name}\":")).unwrap();
        rest.split([',', '}']).next().unwrap().parse().unwrap()
    }

    fn api(subject: &str, request: &str) -> String {
        exchange(&format!("$JS.API.{subject}"), &[request], 1).remove(0)
    }
}

impl Drop for JetStream {
    fn drop(&mut self) {
        if !thread::panicking() {
            Self::api(&format!("STREAM.DELETE.{}", self.name), "");
        }
    }
}

fn exchange(subject: &str, requests: &[impl AsRef<str>], answers: usize) -> Vec<String> {
    converse(false, answers, |inbox| {
        let publish = |request: &str| format!("PUB {subject} {inbox} {}\r\n{request}\r\n", request.len());
        requests.iter().map(|request| publish(request.as_ref())).collect::<String>().into_bytes()
    })
}

/// `script` is given the subject to which the answers go.
fn converse(has_headers: bool, answers: usize, script: impl FnOnce(&str) -> Vec<u8>) -> Vec<String> {
    let (inbox, password) = (format!("_INBOX.{}", fresh_name()), setting("PASSWORD"));
    let options = format!(r#"{{"verbose":false,"headers":{has_headers},"user":"weir","pass":"{password}"}}"#);
    let script = [format!("CONNECT {options}\r\nSUB {inbox} 1\r\n").into_bytes(), script(&inbox)].concat();
    let mut socket = TcpStream::connect(address("NATS")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket.write_all(&script).unwrap();
    let (mut socket, mut found) = (BufReader::new(socket), Vec::new());
    while found.len() < answers {
        let mut line = String::new();
        assert!(socket.read_line(&mut line).unwrap() > 0 && !line.starts_with("-ERR"), "{line}");
        if line.starts_with("MSG ") {
            let length = line.trim_end().rsplit(' ').next().unwrap().parse().unwrap();
            let mut answer = String::new();
            socket.by_ref().take(length).read_to_string(&mut answer).unwrap();
            assert!(!answer.contains("\"error\":"), "{answer}");
            found.push(answer);
        }
    }
    found
}
