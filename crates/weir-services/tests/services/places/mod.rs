//! The file services on SFTP and S3. Most tests run on both.

mod logins;
mod services;
mod troubles;

use weir_services::Services;
use weir_testbed::FarFolder;
use weir_value::{Result, Value};

use crate::{connected, object, perform};

/// With the one connection `far`, of these keys.
fn far(keys: &str) -> Services {
    connected(&format!("far: {{{keys}}}"))
}

fn each_kind() -> [(FarFolder, Services); 2] {
    FarFolder::of_each_kind().map(|folder| {
        let services = far(&folder.connection());
        (folder, services)
    })
}

async fn call(services: &Services, service: &str, members: &str) -> Result<Value> {
    perform(services, &format!("system.file:{service}"), object(members)).await
}

/// Calls a service with `path` in the connection `far`.
async fn at(services: &Services, service: &str, path: &str, members: &str) -> Result<Value> {
    let mut input = object(members);
    input.insert("connection", "far");
    input.insert("path", path);
    perform(services, &format!("system.file:{service}"), input).await
}

/// In which a piece that is missing, doubled or out of its place shows.
fn noise(length: usize) -> Vec<u8> {
    let period: Vec<_> = (0..65_521u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let mut noise = period.repeat(length / period.len() + 1);
    noise.truncate(length);
    noise
}
