//! Host keys, keys and passwords, and what is said when they are wrong.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;

use weir_testbed::{FarFolder, output_of, setting};

use super::{at, far};

/// Changes the value of one of a connection's `keys`.
fn with(keys: &str, key: &str, value: &str) -> String {
    let others = keys.split(", ").filter(|pair| !pair.starts_with(&format!("{key}:")));
    format!("{}, {key}: {value}", others.collect::<Vec<_>>().join(", "))
}

fn keygen(options: &[&str]) -> String {
    output_of(Command::new("ssh-keygen").args(options), "")
}

#[tokio::test]
#[ignore = "needs OpenSSH: run .ci/servers"]
async fn a_host_key_is_taken_in_the_forms_that_openssh_prints_and_no_other_will_do() {
    let (folder, home) = (FarFolder::sftp(), setting("HOME"));
    let [own, other] =
        ["host", "user"].map(|key| fs::read_to_string(format!("{home}/{key}_key.pub")).unwrap());
    let listed = keygen(&["-lf", &format!("{home}/host_key.pub")]);
    let fingerprint = listed.split(' ').nth(1).unwrap();
    let mismatch =
        format!("its host key is not the one in `hostKey`: it shows the ssh-ed25519 key {fingerprint}");
    let cases = [
        (fingerprint.to_owned(), ""),
        (listed.clone(), ""),
        (format!("# a comment\r\nhost {other}host {own}"), ""),
        (other.clone(), mismatch.as_str()),
        (format!("one {other}two {own}"), "must hold the keys of this host alone"),
        (format!("@revoked host {own}"), "must hold the keys of this host alone"),
        ("any".into(), "`hostKey` is neither"),
    ];
    for (host_key, refusal) in cases {
        let services = far(&with(&folder.connection(), "hostKey", &format!("{host_key:?}")));
        match at(&services, "Write", "a", r#""content": "x""#).await {
            Ok(_) => assert_eq!(refusal, "", "{host_key}"),
            Err(fault) => {
                assert!(!refusal.is_empty() && fault.message().contains(refusal), "{fault}");
                assert!(fault.code() == "connection" && fault.message().starts_with("connection `far`"));
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_login_that_fails_says_why() {
    let ([sftp, s3], keys) = (FarFolder::of_each_kind(), tempfile::tempdir().unwrap());
    let [locked, strange] = ["locked", "strange"].map(|name| format!("{}/{name}", keys.path().display()));
    fs::copy(format!("{}/user_key", setting("HOME")), &locked).unwrap();
    keygen(&["-pq", "-a1", "-N", "open sesame", "-f", &locked]);
    keygen(&["-q", "-tecdsa", "-N", "", "-f", &strange]);
    let locked = with(&sftp.connection(), "privateKey", &format!("{{file: {locked}}}"));
    far(&with(&locked, "passphrase", "open sesame")).connections().test("far").await.unwrap();
    far(&s3.connection()).connections().test("far").await.unwrap();
    let cases = [
        (locked.clone(), "needs a `passphrase`"),
        (with(&locked, "passphrase", "wrong-secret"), "cannot be read with that `passphrase`"),
        (with(&locked, "privateKey", "wrong-secret"), "is not a private key"),
        (with(&locked, "privateKey", &format!("{{file: {strange}}}")), "refused the login of"),
        (with(&s3.connection(), "secretAccessKey", "wrong-secret"), "SignatureDoesNotMatch"),
        (with(&s3.connection(), "accessKeyId", "nobody"), "InvalidAccessKeyId"),
        (with(&s3.connection(), "bucket", "no-such-bucket"), "NoSuchBucket"),
    ];
    for (keys, cause) in cases {
        let services = far(&keys);
        let called = at(&services, "Exists", "a", "").await.unwrap_err();
        for fault in [called, services.connections().test("far").await.unwrap_err()] {
            let message = fault.message();
            assert!(message.starts_with("connection `far`") && message.contains(cause), "{fault}");
            assert!(fault.code() == "connection" && !message.contains("wrong-secret"), "{fault}");
        }
    }
}

#[tokio::test]
async fn a_bucket_that_echoes_its_request_gets_no_secret_into_the_error() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten().take(2) {
            let mut head = [0; 4096];
            let length = client.read(&mut head).unwrap();
            let query =
                str::from_utf8(&head[..length]).unwrap().split('&').find(|part| part.contains("Token"));
            let body =
                format!("<Error><Code>InvalidToken</Code><Message>{}</Message></Error>", query.unwrap());
            write!(
                client,
                "HTTP/1.1 400 No\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    let keys = "bucket: b, accessKeyId: a, secretAccessKey: the-key-itself, sessionToken: to/ken+of=today";
    let services = far(&format!("type: s3, endpoint: 'http://{address}', {keys}"));
    let called = at(&services, "Read", "a", "").await.unwrap_err();
    for fault in [called, services.connections().test("far").await.unwrap_err()] {
        assert!(fault.message().ends_with("InvalidToken: X-Amz-Security-Token=[secret]"), "{fault}");
    }
}

/// OpenSSH's daemon takes only the passwords of the system's users, so here another one stands before its
/// `sftp-server`, which does without its extensions, as other makers' servers do.
#[cfg(unix)]
mod passwords {
    use std::borrow::Cow;
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::path::PathBuf;
    use std::sync::Arc;

    use russh::server::{Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session};
    use russh::{Channel, ChannelId, MethodKind};

    use super::*;

    const PASSWORD: &str = "correct horse";

    struct Daemon(PathBuf, Option<Channel<Msg>>);

    fn verdict(password: &[u8]) -> Auth {
        if password == PASSWORD.as_bytes() { Auth::Accept } else { Auth::reject() }
    }

    impl Handler for Daemon {
        type Error = russh::Error;

        async fn auth_password(&mut self, _: &str, password: &str) -> Result<Auth, Self::Error> {
            Ok(verdict(password.as_bytes()))
        }

        async fn auth_keyboard_interactive<'a>(
            &'a mut self,
            _: &str,
            _: &str,
            response: Option<Response<'a>>,
        ) -> Result<Auth, Self::Error> {
            let prompts = Cow::Owned(vec![("Password: ".into(), false)]);
            let question = Auth::Partial { name: "".into(), instructions: "".into(), prompts };
            Ok(response.and_then(|mut answers| answers.next()).map_or(question, |answer| verdict(&answer)))
        }

        async fn channel_open_session(
            &mut self,
            channel: Channel<Msg>,
            reply: ChannelOpenHandle,
            _: &mut Session,
        ) -> Result<(), Self::Error> {
            self.1 = Some(channel);
            reply.accept().await;
            Ok(())
        }

        async fn subsystem_request(
            &mut self,
            id: ChannelId,
            _: &str,
            session: &mut Session,
        ) -> Result<(), Self::Error> {
            let (near, far) = UnixStream::pair()?;
            let mut server = Command::new("/usr/lib/openssh/sftp-server");
            server.args(["-P", "posix-rename,limits,fsync", "-d"]).arg(&self.0);
            let mut server =
                server.stdin(OwnedFd::from(far.try_clone()?)).stdout(OwnedFd::from(far)).spawn()?;
            std::thread::spawn(move || server.wait());
            near.set_nonblocking(true)?;
            let (mut near, mut channel) =
                (tokio::net::UnixStream::from_std(near)?, self.1.take().unwrap().into_stream());
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut channel).await });
            session.channel_success(id)
        }
    }

    #[tokio::test]
    #[ignore = "needs OpenSSH: run .ci/servers"]
    async fn a_plain_server_takes_a_password_either_way_and_has_files_replaced() {
        let (folder, home, content) = (FarFolder::sftp(), setting("HOME"), crate::places::noise(100_000));
        for method in [MethodKind::Password, MethodKind::KeyboardInteractive] {
            let keys = vec![russh::keys::load_secret_key(format!("{home}/host_key"), None).unwrap()];
            let mut config = Config::default();
            (config.keys, config.methods, config.auth_rejection_time) =
                (keys, [method][..].into(), Default::default());
            let (config, listener) =
                (Arc::new(config), tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap());
            let (port, top) = (listener.local_addr().unwrap().port(), folder.on_disk(""));
            tokio::spawn(async move {
                while let Ok((client, _)) = listener.accept().await {
                    russh::server::run_stream(config.clone(), client, Daemon(top.clone(), None))
                        .await
                        .unwrap();
                }
            });
            let keys = format!(
                "type: sftp, host: 127.0.0.1, port: {port}, username: u, hostKey: {{file: {home}/host_key.pub}}"
            );
            let refused = at(&far(&with(&keys, "password", "wrong")), "List", ".", "").await.unwrap_err();
            assert!(refused.message().ends_with("refused the login of `u`"), "{refused}");

            folder.put("a", "old");
            let place = far(&with(&keys, "password", PASSWORD)).place(Some("far"), "a").unwrap();
            place.fill(futures_util::stream::iter([Ok(content.clone().into())])).await.unwrap();
            assert!(place.read(1 << 20).await.unwrap() == content);
            assert_eq!(folder.files(), ["a"]);
        }
    }
}
