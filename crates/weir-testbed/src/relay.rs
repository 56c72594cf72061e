//! A port that passes TCP on to a server, until a test makes that server seem down or slow.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

pub struct Relay {
    address: SocketAddr,
    shared: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
struct State {
    mode: Mode,
    /// The client's end and the server's, by number.
    links: Vec<(usize, [TcpStream; 2])>,
    accepted: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Passing,
    Stalled,
    Down,
    Dropped,
}

impl Relay {
    pub fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let shared = Arc::clone(&relay.shared);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.0.lock().unwrap();
                let server = match state.mode {
                    Mode::Dropped => return,
                    Mode::Down => continue,
                    Mode::Passing | Mode::Stalled => TcpStream::connect(server),
                };
                let Ok(server) = server else { continue };
                state.accepted += 1;
                let number = state.accepted;
                for (from, to, is_answer) in [(&client, &server, false), (&server, &client, true)] {
                    let (from, to, shared) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), shared.clone());
                    thread::spawn(move || pump(from, to, is_answer, number, &shared));
                }
                state.links.push((number, [client, server]));
            }
        });
        relay
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Cuts every connection, and each new one at once.
    pub fn go_down(&self) {
        self.set(Mode::Down);
    }

    /// The server still gets what is sent, but its answers are held back.
    pub fn stall(&self) {
        self.set(Mode::Stalled);
    }

    pub fn recover(&self) {
        self.set(Mode::Passing);
    }

    pub fn open_connections(&self) -> usize {
        self.shared.0.lock().unwrap().links.len()
    }

    pub fn connections_so_far(&self) -> usize {
        self.shared.0.lock().unwrap().accepted
    }

    fn set(&self, mode: Mode) {
        let mut state = self.shared.0.lock().unwrap();
        state.mode = mode;
        if matches!(mode, Mode::Down | Mode::Dropped) {
            state.links.drain(..).flat_map(|(_, ends)| ends).for_each(|end| _ = end.shutdown(Shutdown::Both));
        }
        self.shared.1.notify_all();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.set(Mode::Dropped);
        // This wakes the listener.
        _ = TcpStream::connect(self.address);
    }
}

fn pump(
    mut from: TcpStream,
    mut to: TcpStream,
    is_answer: bool,
    number: usize,
    shared: &(Mutex<State>, Condvar),
) {
    let (state, changed) = shared;
    let mut buffer = vec![0; 64 << 10];
    _ = to.set_nodelay(true);
    while let Ok(read @ 1..) = from.read(&mut buffer) {
        drop(changed.wait_while(state.lock().unwrap(), |state| is_answer && state.mode == Mode::Stalled));
        if to.write_all(&buffer[..read]).is_err() {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Both);
    state.lock().unwrap().links.retain(|(known, _)| *known != number);
}
