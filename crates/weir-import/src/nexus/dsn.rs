//! The data source names of Go's database drivers, as URLs. They hold passwords, so no message quotes one.

use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use weir_value::{Text, text};

pub(super) const DRIVERS: [&str; 3] = ["sqlite3", "postgres", "mysql"];
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

#[derive(Debug, PartialEq)]
pub(super) struct Translated {
    pub url: Text,
    /// The names of the options that have no effect.
    pub ignored: Vec<Text>,
}

pub(super) fn translate(driver: &str, dsn: &str) -> Result<Translated, &'static str> {
    match driver {
        "sqlite3" => sqlite(dsn),
        "mysql" => mysql(dsn),
        _ if dsn.starts_with("postgres://") || dsn.starts_with("postgresql://") => {
            Ok(Translated { url: dsn.into(), ignored: Vec::new() })
        }
        _ => postgres(dsn)
            .ok_or("expected a `postgres://` URL, or pairs such as `host=db user=ada dbname=shop`"),
    }
}

/// `FILE?OPTIONS`, or the same after `file:`.
fn sqlite(dsn: &str) -> Result<Translated, &'static str> {
    let (file, query) = dsn.split_once('?').unwrap_or((dsn, ""));
    let uri_path = file.strip_prefix("file:").map(|path| path.strip_prefix("//").unwrap_or(path));
    let mut file = uri_path.map_or(file.into(), |path| percent_decode_str(path).decode_utf8_lossy());
    let mut ignored = Vec::new();
    for option in options(query) {
        match option {
            ("mode", "memory") => file = ":memory:".into(),
            ("mode", "ro") | ("immutable" | "_query_only", _) => {
                return Err("a database that is read-only is not supported");
            }
            ("cache", _) | ("mode", "rwc") => {}
            (name, _) => ignored.push(name.into()),
        }
    }
    (!file.is_empty()).then(|| Translated { url: text!("sqlite:{file}"), ignored }).ok_or("it names no file")
}

/// `USER:PASSWORD@tcp(HOST:PORT)/DATABASE?OPTIONS`, in which the password may hold any character.
fn mysql(dsn: &str) -> Result<Translated, &'static str> {
    const FORM: &str = "expected `user:password@tcp(host:port)/database`";
    let (server, path) = dsn.rsplit_once('/').ok_or(FORM)?;
    let (login, network) = server.rsplit_once('@').unwrap_or(("", server));
    let mut socket = Text::new();
    let address = match network
        .strip_suffix(')')
        .and_then(|network| network.split_once('('))
        .unwrap_or((network, ""))
    {
        ("" | "tcp", "") => "127.0.0.1",
        ("tcp" | "tcp4" | "tcp6", address) => address,
        ("unix", path) => {
            socket = text!("&socket={}", encoded(path));
            "localhost"
        }
        _ => return Err(FORM),
    };
    let (database, query) = path.split_once('?').unwrap_or((path, ""));
    let (mut tls, mut ignored) = ("disable", Vec::new());
    for option in options(query) {
        match option {
            ("tls", "false") => {}
            ("tls", "preferred" | "skip-verify") => tls = "require",
            ("tls", _) => tls = "verify-full",
            // Weir always reads times as such, and always speaks UTF-8.
            ("parseTime", _) | ("charset", "utf8" | "utf8mb4") => {}
            (name, _) => ignored.push(name.into()),
        }
    }
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    Ok(Translated {
        url: text!("mysql://{}{address}/{database}?sslmode={tls}{socket}", user_info(user, password)),
        ignored,
    })
}

/// `NAME=VALUE` pairs with spaces between them.
fn postgres(dsn: &str) -> Option<Translated> {
    let (mut rest, mut query) = (dsn.trim(), Vec::new());
    let [mut host, mut port, mut user, mut password, mut database] =
        ["localhost", "5432", "", "", ""].map(String::from);
    while !rest.is_empty() {
        let (name, after) =
            rest.split_once('=').filter(|(name, _)| !name.trim_end().contains([' ', ':', '@']))?;
        let (value, after) = postgres_value(after.trim_start())?;
        match name.trim_end() {
            "host" => host = value,
            "port" => port = value,
            "user" => user = value,
            "password" => password = value,
            "dbname" => database = value,
            other => query.push(text!("{}={}", encoded(other), encoded(&value))),
        }
        rest = after.trim_start();
    }
    let host = if host.contains(':') { text!("[{host}]") } else { text!("{}", encoded(&host)) };
    let (login, mark) = (user_info(&user, &password), if query.is_empty() { "" } else { "?" });
    let url =
        text!("postgres://{login}{host}:{}/{}{mark}{}", encoded(&port), encoded(&database), query.join("&"));
    Some(Translated { url, ignored: Vec::new() })
}

/// The value that `text` starts with, and what follows it. It may be in quotes, and a backslash escapes.
fn postgres_value(text: &str) -> Option<(String, &str)> {
    let quoted = text.strip_prefix('\'');
    let (mut characters, mut value) = (quoted.unwrap_or(text).chars(), String::new());
    loop {
        match (characters.next(), quoted) {
            (Some('\\'), _) => value.push(characters.next()?),
            (Some('\''), Some(_)) | (None, None) => break,
            (Some(space), None) if space.is_whitespace() => break,
            (character, _) => value.push(character?),
        }
    }
    Some((value, characters.as_str()))
}

fn options(query: &str) -> impl Iterator<Item = (&str, &str)> {
    query
        .split('&')
        .filter(|option| !option.is_empty())
        .map(|option| option.split_once('=').unwrap_or((option, "")))
}

fn user_info(user: &str, password: &str) -> Text {
    match (user, password) {
        ("", "") => Text::new(),
        (_, "") => text!("{}@", encoded(user)),
        _ => text!("{}:{}@", encoded(user), encoded(password)),
    }
}

fn encoded(text: &str) -> impl Display {
    utf8_percent_encode(text, RESERVED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_drivers_forms_become_urls() {
        for (driver, dsn, expected) in [
            ("sqlite3", "./data/my app.db", "sqlite:./data/my app.db"),
            (
                "sqlite3",
                "file:///srv/a%20b.db?cache=shared&_busy_timeout=5",
                "sqlite:/srv/a b.db _busy_timeout",
            ),
            ("sqlite3", "file:x?mode=memory", "sqlite::memory:"),
            ("sqlite3", "file:a.db?mode=ro", "a database that is read-only is not supported"),
            ("postgres", "postgres://a:b@db/shop?sslmode=disable", "postgres://a:b@db/shop?sslmode=disable"),
            (
                "postgres",
                r"host=db user = ada password='it\'s @ x' dbname=shop sslmode=require",
                "postgres://ada:it%27s%20%40%20x@db:5432/shop?sslmode=require",
            ),
            ("postgres", "host=::1 port=7", "postgres://[::1]:7/"),
            (
                "mysql",
                "ada:p@ss/w:rd@tcp(db:3307)/shop?parseTime=true&loc=Local",
                "mysql://ada:p%40ss%2Fw%3Ard@db:3307/shop?sslmode=disable loc",
            ),
            (
                "mysql",
                "ada@unix(/run/my.sock)/shop",
                "mysql://ada@localhost/shop?sslmode=disable&socket=%2Frun%2Fmy.sock",
            ),
            ("mysql", "ada@/shop?tls=true", "mysql://ada@127.0.0.1/shop?sslmode=verify-full"),
            ("mysql", "ada:secret@db/shop", "expected `user:password@tcp(host:port)/database`"),
        ] {
            let shown = |Translated { url, ignored }| [vec![url], ignored].concat().join(" ");
            assert_eq!(translate(driver, dsn).map_or_else(String::from, shown), expected);
        }
        assert!(
            ["password='open", "shop", "a:b@db/shop?x=1"]
                .iter()
                .all(|dsn| translate("postgres", dsn).is_err())
        );
    }
}
