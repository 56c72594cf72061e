//! Bound values keep their meaning inside expressions.

use weir_testbed::{Database, test_on};

use super::{output, run, sql};
use crate::serve::text;

test_on! { servers: a_bound_number_is_exact_in_sums_and_sets, a_limit_in_another_zone_is_the_same_instant }

fn a_bound_number_is_exact_in_sums_and_sets(database: &Database) {
    sql(database, "create table t (id decimal(30), due decimal(30, 2))");
    let steps = "
- {EXECUTE: {sql: 'insert into t values (?, 1234567890123456789.1)', rows: [[123456789012345678901234567890], [123456789012345678901234567891]]}}
- {EXECUTE: {sql: 'update t set due = due + ? where id in (?)', params: [7.69, [123456789012345678901234567890, 5]]}}";
    run(database, steps).output();
    assert_eq!(
        sql(database, "select due from t order by id"),
        "[[1234567890123456796.79],[1234567890123456789.1]]"
    );
}

fn a_limit_in_another_zone_is_the_same_instant(database: &Database) {
    sql(
        database,
        &format!("create table t (seen {})", database.choose(["", "timestamptz", "timestamp null"])),
    );
    sql(database, "insert into t values ('2024-10-27 01:00:00')");
    for condition in ["seen > :early", ":early<=seen", "seen between :early and :late"] {
        let params = "{early: '2024-10-27T02:30:00+02:00', late: '2024-10-26T20:30:00-05:00'}";
        let steps = format!("- {{QUERY: {{sql: 'select * from t where {condition}', params: {params}}}}}");
        assert_eq!(text(&output(database, &steps), "rowCount"), "1", "{condition}");
    }
}
