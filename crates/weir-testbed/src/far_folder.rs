//! An empty folder on the SFTP server or in a new bucket, which a test can fill and read without Weir.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use crate::{address, fresh_name, setting};

pub struct FarFolder {
    is_s3: bool,
    name: String,
}

impl FarFolder {
    pub fn sftp() -> Self {
        let folder = Self { is_s3: false, name: fresh_name() };
        fs::create_dir_all(folder.on_disk("")).unwrap();
        folder
    }

    pub fn s3() -> Self {
        let folder = Self { is_s3: true, name: fresh_name() };
        folder.curl("", &["-XPUT"]).unwrap();
        folder
    }

    pub fn of_each_kind() -> [Self; 2] {
        [Self::sftp(), Self::s3()]
    }

    pub fn is_s3(&self) -> bool {
        self.is_s3
    }

    pub fn address(&self) -> SocketAddr {
        address(if self.is_s3 { "S3" } else { "SFTP" })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The keys of its connection in `weir.yaml`, without their braces.
    pub fn connection(&self) -> String {
        self.connection_at(self.address())
    }

    pub fn connection_at(&self, address: SocketAddr) -> String {
        let (name, home, user) = (&self.name, setting("HOME"), setting("SFTP_USER"));
        match self.is_s3 {
            true => format!(
                "type: s3, endpoint: 'http://{address}', bucket: {name}, prefix: top, accessKeyId: weir, \
                 secretAccessKey: {{env: WEIR_TEST_PASSWORD}}"
            ),
            false => format!(
                "type: sftp, host: {}, port: {}, folder: {name}/top, username: {user}, \
                 hostKey: {{file: {home}/host_key.pub}}, privateKey: {{file: {home}/user_key}}",
                address.ip(),
                address.port()
            ),
        }
    }

    /// Where the SFTP server keeps `path`.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        [&setting("HOME"), "sftp", &self.name, "top", path].iter().collect()
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.on_disk(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        if self.is_s3 {
            self.curl(&format!("/top/{path}"), &["-T", file.to_str().unwrap()]).unwrap();
        }
    }

    /// Empty files named from `0000` on.
    pub fn put_numbered(&self, count: usize) {
        match self.is_s3 {
            true => {
                _ = self.curl(&format!("/top/[0000-{:04}]", count - 1), &["-Z", "-XPUT", "-d", ""]).unwrap()
            }
            false => (0..count).for_each(|number| self.put(&format!("{number:04}"), "")),
        }
    }

    pub fn get(&self, path: &str) -> Option<Vec<u8>> {
        if self.is_s3 { self.curl(&format!("/top/{path}"), &[]) } else { fs::read(self.on_disk(path)).ok() }
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.get(path).unwrap_or_else(|| panic!("there is no {path}"))).unwrap()
    }

    /// The path of every file, in order, with `unfinished` for each upload that is. MinIO tells of uploads
    /// only by their exact path, so there it must be `a`.
    pub fn files(&self) -> Vec<String> {
        let mut files = Vec::new();
        if self.is_s3 {
            let keys = |query| {
                let listing = String::from_utf8(self.curl(query, &[]).unwrap()).unwrap();
                let keys = listing.split("<Key>").skip(1).map(|rest| rest.split('<').next().unwrap());
                keys.map(|key| key.strip_prefix("top/").unwrap().to_owned()).collect::<Vec<_>>()
            };
            files.extend(keys("?list-type=2").into_iter().filter(|key| !key.ends_with('/')));
            files.extend(keys("?prefix=top%2Fa&uploads=").iter().map(|_| "unfinished".to_owned()));
        } else {
            self.gather("", &mut files);
        }
        files.sort();
        files
    }

    /// Whether S3 has a whole part of an upload to `a`. One that arrives while it is given up may stay behind.
    pub fn has_settled(&self) -> bool {
        let ask = |path: &str| String::from_utf8(self.curl(path, &[])?).ok();
        let parts = || {
            let uploads = ask("?prefix=top%2Fa&uploads=")?;
            let (id, _) = uploads.split_once("<UploadId>")?.1.split_once('<')?;
            ask(&format!("/top/a?uploadId={id}"))
        };
        !self.is_s3 || parts().is_some_and(|parts| parts.contains("<PartNumber>"))
    }

    fn gather(&self, folder: &str, files: &mut Vec<String>) {
        for entry in fs::read_dir(self.on_disk(folder)).unwrap().flatten() {
            match entry.file_name().to_string_lossy() {
                name if entry.file_type().unwrap().is_dir() => {
                    self.gather(&format!("{folder}{name}/"), files)
                }
                name if name.starts_with(".weir-") => files.push("unfinished".into()),
                name => files.push(format!("{folder}{name}")),
            }
        }
    }

    fn curl(&self, path: &str, options: &[&str]) -> Option<Vec<u8>> {
        let mut curl = Command::new("curl");
        curl.args(["-sf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3"]);
        curl.args([
            "-Hx-amz-content-sha256: UNSIGNED-PAYLOAD",
            "-u",
            &format!("weir:{}", setting("PASSWORD")),
        ]);
        let output =
            curl.args(options).arg(format!("http://{}/{}{path}", self.address(), self.name)).output();
        output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }
}

impl Drop for FarFolder {
    fn drop(&mut self) {
        if self.is_s3 {
            self.curl("", &["-XDELETE", "-Hx-minio-force-delete: true"]);
        }
        _ = fs::remove_dir_all(self.on_disk("").parent().unwrap());
    }
}
