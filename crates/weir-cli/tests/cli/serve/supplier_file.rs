//! `examples/supplier-file` against real servers, under each trouble that it is made for.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Command;

use weir_testbed::{FarFolder, Postgres, address, fresh_name, output_of, setting};
use weir_value::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Served, eventually, parse, text};
use crate::folder::{Folder, repository};

const ROWS: usize = 30_000;
const HEADER: &str = "sku,name,price,stock\n";

/// Counts the times that the first row comes. It lets a checkpoint fall due, and later holds the load.
const GATE: &str = "
create sequence starts; create sequence pauses; create sequence arrivals; create table closed as select;
create function gate(sku text) returns bool language plpgsql as $$
begin
  if sku = 'S0' then perform nextval('starts'); end if;
  if sku = 'S1' then if nextval('pauses') = 1 then perform pg_sleep(1.5); end if; end if;
  if sku = 'S25000' then
    perform nextval('arrivals');
    while exists (select from closed) loop perform pg_sleep(0.05); end loop;
  end if;
  return true;
end $$;
alter table products add check (gate(sku));";

struct Job {
    supplier: FarFolder,
    archive: FarFolder,
    shop: Postgres,
    team: String,
}

impl Job {
    fn start(pause: &str) -> (Self, Served) {
        let ([supplier, archive], shop) = (FarFolder::of_each_kind(), Postgres::create());
        let team = format!("{}@example.com", fresh_name());
        let example = |name| fs::read_to_string(repository("examples/supplier-file").join(name)).unwrap();
        shop.sql(&(example("schema.sql") + "insert into products values ('old', 'Old', 1, 1);"));
        let settings = format!(
            "vars: {{team: {team}, pause: {pause}}}\nconnections:\n  supplier: {{{}}}\n  archive: {{{}}}\n  \
             shop: {{type: sql, url: 'postgres://weir@{}/{}', password: {{env: WEIR_TEST_PASSWORD}}}}\n  \
             mail: {{type: smtp, host: 127.0.0.1, port: {}, from: weir@example.com, username: weir, \
             password: {{env: WEIR_TEST_PASSWORD}}}}",
            supplier.connection(),
            archive.connection(),
            address("POSTGRES"),
            shop.name,
            address("SMTP").port()
        );
        let served = Served::start(Folder::with_flow(&example("nightly.yaml")).with("weir.yaml", settings));
        (Self { supplier, archive, shop, team }, served)
    }

    /// The newest first.
    fn mails(&self) -> Value {
        let search = format!("http://{}/api/v1/search?query=to:{}", address("MAILBOX"), self.team);
        parse(&output_of(Command::new("curl").args(["-sSf", "--noproxy", "*", &search]), ""))
    }

    fn assert_nothing_is_swapped(&self) {
        assert_eq!(self.shop.sql("select sku from products"), "old");
        assert!(self.supplier.get("products.zip").is_some());
    }
}

fn zipped(csv: &str) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("products.csv", SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    zip.write_all(csv.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

fn rows(count: usize) -> String {
    let row = |n| format!("S{n},\"Part {n}, {:x>80}\",7.69,{}\n", "", 9_007_199_254_740_000_000 + n);
    (0..count).fold(HEADER.into(), |csv, n| csv + &row(n))
}

#[test]
#[ignore = "needs OpenSSH, S3, PostgreSQL and Mailpit: run .ci/servers"]
fn an_empty_a_half_uploaded_or_a_damaged_file_is_never_swapped_in() {
    let (job, served) = Job::start("1ms");
    let whole = zipped(&rows(50));
    let mut damaged = whole.clone();
    for (signature, checksum) in [(b"PK\x03\x04", 14), (b"PK\x01\x02", 16)] {
        damaged[whole.windows(4).position(|window| window == signature).unwrap() + checksum] ^= 1;
    }
    let cases = [
        (Vec::new(), "file.archive", "it is empty"),
        (zipped(""), "emptyFile", "no good row"),
        (zipped(HEADER), "emptyFile", "no good row"),
        (whole[..whole.len() / 2].into(), "file.archive", "cut short"),
        (damaged, "file.archive", "checksum"),
    ];
    for (mails, (content, code, cause)) in (1..).zip(cases) {
        job.supplier.put("products.zip", content);
        let ended = served.await_status(&served.start_run("SupplierFile", "{}"), "failed");
        assert_eq!(text(&ended, "error.code"), code, "{ended}");
        job.assert_nothing_is_swapped();
        let found = job.mails();
        assert_eq!(text(&found, "messages_count"), mails.to_string());
        assert!(text(&found, "messages.0.Snippet").contains(cause), "{found}");
    }
}

#[test]
#[ignore = "needs OpenSSH, S3, PostgreSQL and Mailpit: run .ci/servers"]
fn a_late_file_is_loaded_whole_across_a_kill_and_only_then_swapped_in() {
    let (job, served) = Job::start("2s");
    job.shop.sql(GATE);
    let whole =
        zipped(&(rows(ROWS) + "ragged\nB1,Dear,-1,0\nB2,Odd,much,0\nS7,Renamed,7.69,9007199254740000007\n"));
    job.supplier.put("products.zip", &whole[..whole.len() / 2]);
    let run = served.start_run("SupplierFile", "{}");
    served.await_status(&run, "waiting");
    job.supplier.put("products.zip", &whole);

    eventually("the gate", || (job.shop.sql("select is_called from arrivals") == "t").then_some(()));
    let folder = served.kill();
    job.assert_nothing_is_swapped();
    job.shop.sql("delete from closed");
    let served = Served::start(folder);
    let ended = served.await_status(&run, "succeeded");

    assert_eq!(job.shop.sql("select last_value from starts"), "1", "the load began again");
    let totals = "select count(*), sum(price), sum(stock - 9007199254740000000) from products";
    assert_eq!(job.shop.sql(totals), format!("{ROWS}|230700.00|{}", ROWS * (ROWS - 1) / 2));
    assert_eq!(job.shop.sql("select name from products where sku = 'S7'"), "Renamed");
    assert_eq!(text(&ended, "output"), format!(r#"{{"loaded":{},"rejected":3}}"#, ROWS + 1));
    let [file, rejects] = <[String; 2]>::try_from(job.archive.files()).unwrap();
    assert!(job.archive.get(&file).unwrap() == whole && job.supplier.files().is_empty());
    assert_eq!(job.archive.text(&rejects).lines().count(), 3);
    let mails = job.mails();
    assert_eq!(text(&mails, "messages_count"), "1");
    assert_eq!(text(&mails, "messages.0.Subject"), "Supplier file: 30001 loaded, 3 rejected");
    served.assert_keeps_secret(&setting("PASSWORD"));
}
