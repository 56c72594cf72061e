//! Three nodes, a database with a synchronous standby, and all that can be done to them.

use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{env, fs};

use rand::RngExt;
use rand::rngs::StdRng;
use weir_testbed::{OwnPostgres, Relay};

use super::super::{Served, TOKEN};
use super::partner::Partner;
use crate::folder::{Folder, WEIR, repository};

pub(super) const NODES: usize = 3;
/// Long enough for the other nodes to take over.
const PAST_THE_LEASE: Duration = Duration::from_secs(7);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    Kill,
    Stop,
    Freeze,
    /// Its connections to the database are closed, and new ones too.
    Cut,
    /// The database hears it, but it does not hear the database.
    Stall,
    RestartDatabase,
    PromoteStandby,
}

#[derive(Debug)]
pub(super) struct Fault {
    pub harm: Harm,
    /// `None` if it hits them all.
    pub node: Option<usize>,
    pub began: Instant,
    pub ended: Instant,
}

pub(super) struct Cluster {
    nodes: Vec<Node>,
    pub database: OwnPostgres,
}

struct Node {
    /// `None` only while it is down.
    served: Option<Served>,
    address: Arc<Mutex<String>>,
    /// One for each of the database's hosts.
    relays: [Relay; 2],
    partner: String,
}

impl Cluster {
    /// The nodes start together, on a database that has no tables yet.
    pub(super) fn start(partner: &Partner) -> Self {
        let database = OwnPostgres::start().with_standby();
        let node = |number| Node {
            served: None,
            address: Arc::default(),
            relays: database.addresses().map(Relay::to),
            partner: partner.url_for(number),
        };
        let mut nodes: Vec<_> = (0..NODES).map(node).collect();
        std::thread::scope(|scope| {
            for node in &mut nodes {
                let project = project(&partner.url_for("process"));
                scope.spawn(|| node.start(project));
            }
        });
        Self { nodes, database }
    }

    pub(super) fn address_of(&self, node: usize) -> impl Fn() -> String + use<> {
        let address = Arc::clone(&self.nodes[node].address);
        move || address.lock().unwrap().clone()
    }

    pub(super) fn served(&self) -> impl Iterator<Item = &Served> {
        self.nodes.iter().map(Node::served)
    }

    /// Returns when the harm has been undone.
    pub(super) fn inflict(&mut self, harm: Harm, is_long: bool, dice: &mut StdRng) -> Fault {
        let (number, began) = (dice.random_range(0..NODES), Instant::now());
        let pause = Duration::from_millis(dice.random_range(0..500)) + PAST_THE_LEASE * u32::from(is_long);
        let node = &mut self.nodes[number];
        match harm {
            Harm::Kill | Harm::Stop => {
                let mut served = node.served.take().unwrap();
                if harm == Harm::Stop {
                    served.send_signal("TERM");
                    served.await_exit();
                }
                let folder = served.kill();
                sleep(pause);
                node.start(folder);
            }
            Harm::Freeze => {
                node.served().send_signal("STOP");
                sleep(pause);
                node.served().send_signal("CONT");
            }
            Harm::Cut | Harm::Stall => {
                node.relays.iter().for_each(if harm == Harm::Cut { Relay::go_down } else { Relay::stall });
                sleep(pause);
                node.relays.iter().for_each(Relay::recover);
            }
            Harm::RestartDatabase => self.database.restart(),
            Harm::PromoteStandby => self.database.fail_over(),
        }
        Fault { harm, node: (harm < Harm::RestartDatabase).then_some(number), began, ended: Instant::now() }
    }
}

impl Node {
    fn start(&mut self, project: Folder) {
        let store = OwnPostgres::url_of(&self.relays.each_ref().map(Relay::address));
        let weir = env::var("WEIR").unwrap_or(WEIR.into());
        let mut command = project.command(&weir, &["serve", "--listen", "127.0.0.1:0", "--store", &store]);
        let served = Served::by(command.env("WEIR_TOKEN", TOKEN).env("PARTNER", &self.partner), project);
        *self.address.lock().unwrap() = served.address().into();
        self.served = Some(served);
    }

    fn served(&self) -> &Served {
        self.served.as_ref().unwrap()
    }
}

fn project(partner: &str) -> Folder {
    let root = repository("crates/weir-cli/tests/cli/serve/campaign/project");
    let paths = ["", "desk"].into_iter().flat_map(|below| fs::read_dir(root.join(below)).unwrap());
    paths.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).fold(
        Folder::new(),
        |folder, path| {
            let text = fs::read_to_string(&path).unwrap().replace(r#""PARTNER""#, &format!(r#""{partner}""#));
            folder.with(path.strip_prefix(&root).unwrap().to_str().unwrap(), text)
        },
    )
}
