//! MySQL and MariaDB.

use std::net::IpAddr;
use std::time::Duration;

use mysql_async::consts::{ColumnFlags, ColumnType};
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error, Opts, OptsBuilder, SslOpts, Value as Cell};
use percent_encoding::percent_decode_str;
use tokio::time::{sleep, timeout};
use url::Url;
use weir_value::{Fault, Number, Result, Text, Value, object, text};

use super::joining::join_inserts;
use super::{
    Column, Holds, PATIENCE, PREPARED_STATEMENTS, STOP_INTERVAL, code_of_state, in_utc, read_float,
    read_json, read_text, unreadable, unusable,
};
use crate::connection::Opening;
use crate::sql::code;
use crate::sql::rows::Rows;
use crate::sql::statement::Bound;

/// Whatever the server's defaults are, a value that does not fit is refused, and times are in UTC.
const SESSION: &str = "set names utf8mb4, time_zone = '+00:00', autocommit = 1, \
                       sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES')";
const KEEPALIVE: Duration = Duration::from_secs(10);
const BINARY_CHARSET: u16 = 63;
const ESCAPING: &str = "in a password, write `/` as %2F, `?` as %3F and `#` as %23, or give it as `password`";

/// A mistake can make any part of the URL a piece of the password, so messages quote none of it.
pub(super) fn locate(url: &str, password: Option<&str>, opening: &Opening<'_>) -> Result<Opts> {
    let refuse = |cause: &str| unusable(text!("the MySQL URL cannot be used: {cause}"));
    let url = Url::parse(url).map_err(|error| refuse(&format!("{error}; {ESCAPING}")))?;
    if url.fragment().is_some() || url.path().contains('@') {
        return Err(refuse(ESCAPING));
    }
    let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let password = password.map(str::to_owned).or(url.password().map(decode));
    password.iter().for_each(|password| opening.secrets.add(password));
    let host = url.host_str().ok_or_else(|| refuse("it has no host"))?.trim_matches(['[', ']']);
    let (mut mode, mut roots, mut socket) = (None, Vec::new(), None);
    for (name, value) in url.query_pairs() {
        match &*name {
            "sslmode" | "ssl-mode" => mode = Some(value.to_ascii_lowercase().replace('_', "-")),
            "sslrootcert" | "ssl-ca" => roots.push(opening.project.join(&*value).into()),
            "socket" => socket = Some(value),
            _ => return Err(refuse("its parameters can only be `sslmode`, `sslrootcert` and `socket`")),
        }
    }
    let has_roots = !roots.is_empty();
    let is_loopback =
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let verified = SslOpts::default().with_root_certs(roots).with_disable_built_in_roots(has_roots);
    let tls = match mode.as_deref() {
        _ if socket.is_some() => None,
        None if is_loopback && !has_roots => None,
        None | Some("verify-full" | "verify-identity") => Some(verified),
        Some("require" | "required") if !has_roots => Some(verified.with_danger_accept_invalid_certs(true)),
        Some("require" | "required" | "verify-ca") => Some(verified.with_danger_skip_domain_validation(true)),
        Some("disable" | "disabled") => None,
        Some(_) => {
            return Err(refuse("`sslmode` must be `disable`, `require`, `verify-ca` or `verify-full`"));
        }
    };
    // This fails only if the process has a provider already, which serves as well.
    _ = weir_postgres::tls_provider().install_default();
    let options = OptsBuilder::default()
        .ip_or_hostname(host)
        .tcp_port(url.port().unwrap_or(3306))
        .socket(socket)
        .prefer_socket(false)
        .tcp_keepalive(Some(KEEPALIVE))
        .ssl_opts(tls)
        .user(Some(decode(url.username())))
        .pass(password)
        .db_name(url.path().strip_prefix('/').filter(|name| !name.is_empty()).map(decode))
        .client_found_rows(true)
        .stmt_cache_size(PREPARED_STATEMENTS)
        .init(vec![SESSION]);
    Ok(options.into())
}

pub(in crate::sql) struct Link(Conn);

impl Link {
    pub(super) async fn open(options: &Opts) -> Result<Self> {
        let cause = match timeout(PATIENCE, Conn::new(options.clone())).await {
            Ok(Ok(connection)) => return Ok(Self(connection)),
            Ok(Err(error)) => fault(error).message().clone(),
            Err(_) => text!("no answer within {PATIENCE:?}"),
        };
        let (host, port) = (options.ip_or_hostname(), options.tcp_port());
        Err(unusable(text!("cannot connect to MySQL at {host}:{port}: {cause}")))
    }

    pub(super) async fn command(&mut self, sql: &str) -> Result<()> {
        self.0.query_drop(sql).await.map_err(fault)
    }

    pub(super) async fn execute_all(&mut self, statements: Vec<Bound>) -> Result<u64, (usize, Fault)> {
        let (mut affected, mut next) = (0, 0);
        while next < statements.len() {
            // The last stays alone, so that `last_insert_id()` is its own.
            let (joined, count) = join_inserts(&statements[next..statements.len() - 1]).unzip();
            let group = next..next + count.unwrap_or(1);
            next = group.end;
            if let Some(joined) = joined {
                match self.run(joined, None).await {
                    Ok(rows) => {
                        affected += rows;
                        continue;
                    }
                    // One by one, they will show which it is.
                    Err(fault) if [code::CONSTRAINT, code::VALUE].contains(&fault.code().as_str()) => {}
                    Err(fault) => return Err((group.start, fault)),
                }
            }
            for index in group {
                affected +=
                    self.run(statements[index].clone(), None).await.map_err(|fault| (index, fault))?;
            }
        }
        Ok(affected)
    }

    pub(super) async fn query(&mut self, statement: Bound, mut rows: Rows) -> Result<(Rows, u64)> {
        self.run(statement, Some(&mut rows)).await.map(|affected| (rows, affected))
    }

    async fn run(&mut self, Bound { sql, mut values }: Bound, rows: Option<&mut Rows>) -> Result<u64> {
        let mut result = loop {
            let cells = values.iter().map(write).collect::<Result<Vec<_>>>()?;
            match self.0.exec_iter(sql.as_str(), cells).await {
                Ok(result) => break result,
                Err(error) if drop_refused_zone(&error, &mut values) => {}
                Err(error) => return Err(fault(error)),
            }
        };
        let affected = result.affected_rows();
        if let (Some(rows), Some(columns)) = (rows, result.columns().filter(|columns| !columns.is_empty())) {
            rows.name_columns(columns.iter().map(|column| column.name_str().into()).collect())?;
            while let Some(row) = result.next().await.map_err(fault)? {
                let mut cells = row.unwrap_raw().into_iter().flatten().zip(columns.iter());
                cells.try_for_each(|(cell, column)| rows.push(read(cell, column)))?;
            }
        }
        result.drop_result().await.map(|()| affected).map_err(fault)
    }

    pub(super) async fn describe(&mut self, sql: String) -> Result<Vec<Column>> {
        let describe = |column: &mysql_async::Column| {
            let holds = match column.column_type() {
                ColumnType::MYSQL_TYPE_TINY | ColumnType::MYSQL_TYPE_BIT if column.column_length() == 1 => {
                    Holds::Flags
                }
                ColumnType::MYSQL_TYPE_DATETIME | ColumnType::MYSQL_TYPE_TIMESTAMP => Holds::LocalTimes,
                _ if column.character_set() == BINARY_CHARSET
                    || column.flags().contains(ColumnFlags::ENUM_FLAG) =>
                {
                    Holds::Other
                }
                _ => Holds::Text,
            };
            Column { name: column.name_str().into(), holds }
        };
        let result = self.0.query_iter(sql).await.map_err(fault)?;
        let columns = result.columns_ref().iter().map(describe).collect();
        result.drop_result().await.map(|()| columns).map_err(fault)
    }

    /// The server refuses to kill a session once that has ended.
    pub(super) async fn stop(&mut self) {
        let (Ok(mut killer), id) = (Conn::new(self.0.opts().clone()).await, self.0.id()) else { return };
        while killer.query_drop(format!("kill {id}")).await.is_ok() {
            sleep(STOP_INTERVAL / 10).await;
        }
    }
}

/// The server takes no time with a zone, and does not say beforehand which placeholders are times. So one that it
/// has refused goes again in UTC. Says whether there was one.
fn drop_refused_zone(error: &Error, values: &mut [Value]) -> bool {
    let Error::Server(told @ mysql_async::ServerError { code: 1292 | 1525, .. }) = error else {
        return false;
    };
    let refused = values.iter().find_map(|value| {
        value.as_str().filter(|text| told.message.contains(text))?;
        Some((value.clone(), in_utc(value)?))
    });
    let Some((refused, local)) = refused else { return false };
    values.iter_mut().filter(|value| **value == refused).for_each(|value| *value = local.clone());
    true
}

fn write(value: &Value) -> Result<Cell> {
    Ok(match value {
        Value::Null => Cell::NULL,
        Value::Bool(flag) => Cell::Int((*flag).into()),
        Value::Number(number) if let Some(whole) = number.as_i64() => Cell::Int(whole),
        Value::Number(number) if let Ok(whole) = number.to_text().parse() => Cell::UInt(whole),
        Value::Bytes(bytes) => Cell::Bytes(bytes.to_vec()),
        other => Cell::Bytes(other.to_text()?.as_bytes().into()),
    })
}

fn read(cell: Cell, column: &mysql_async::Column) -> Result<Value> {
    use ColumnType::*;
    let is_flag = column.column_length() == 1;
    Ok(match (cell, column.column_type()) {
        (Cell::NULL, _) => Value::Null,
        (Cell::Int(flag @ (0 | 1)), MYSQL_TYPE_TINY) if is_flag => (flag == 1).into(),
        (Cell::Int(whole), _) => whole.into(),
        (Cell::UInt(whole), _) => whole.into(),
        (Cell::Float(float), _) => read_float(float),
        (Cell::Double(float), _) => read_float(float),
        (Cell::Date(year, month, day, ..), MYSQL_TYPE_DATE) => text!("{year:04}-{month:02}-{day:02}").into(),
        (Cell::Date(year, month, day, hour, minute, second, micros), kind) => {
            let zone = if kind == MYSQL_TYPE_TIMESTAMP { "Z" } else { "" };
            text!("{year:04}-{month:02}-{day:02}T{}{zone}", clock(hour.into(), minute, second, micros)).into()
        }
        (Cell::Time(is_negative, days, hours, minute, second, micros), _) => {
            let sign = if is_negative { "-" } else { "" };
            text!("{sign}{}", clock(days * 24 + u32::from(hours), minute, second, micros)).into()
        }
        (Cell::Bytes(digits), MYSQL_TYPE_NEWDECIMAL | MYSQL_TYPE_DECIMAL) => {
            Number::from_ascii(&digits).map_err(unreadable)?.into()
        }
        (Cell::Bytes(bits), MYSQL_TYPE_BIT) => {
            match bits.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)) {
                flag if is_flag => (flag == 1).into(),
                whole => whole.into(),
            }
        }
        (Cell::Bytes(json), MYSQL_TYPE_JSON) => read_json(&json)?,
        (Cell::Bytes(bytes), _) if column.character_set() == BINARY_CHARSET => Value::Bytes(bytes[..].into()),
        (Cell::Bytes(text), _) => read_text(&text)?,
    })
}

fn clock(hours: u32, minute: u8, second: u8, micros: u32) -> Text {
    let fraction = text!(".{micros:06}");
    text!("{hours:02}:{minute:02}:{second:02}{}", fraction.trim_end_matches('0').trim_end_matches('.'))
}

fn fault(error: Error) -> Fault {
    let told = match error {
        Error::Server(told) => told,
        Error::Driver(
            cause @ (mysql_async::DriverError::StmtParamsMismatch { .. }
            | mysql_async::DriverError::MixedParams
            | mysql_async::DriverError::Params(_)),
        ) => return Fault::input(text!("{cause}")),
        Error::Io(cause) => return unusable(text!("{cause}")),
        other => return unusable(text!("{other}")),
    };
    // These have a state that says too little.
    let code = match told.code {
        1053 | 1927 | 4031 => weir_value::code::CONNECTION,
        1205 => code::CONFLICT,
        1265 | 1366 => code::VALUE,
        1364 | 1644 | 3819 => code::CONSTRAINT,
        1052 => code::FAILED,
        _ => code_of_state(&told.state),
    };
    Fault::new(code, told.message).with_data(object! {"state" => told.state, "number" => told.code})
}
