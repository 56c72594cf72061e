//! Numbers are exact, and have one form each.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Zero};
use num_integer::Integer;
use proptest::prelude::*;
use weir_value::{Number, ParseNumberError, Rounding, code};

use crate::support::{seeded, spelling};

fn number(spelling: &str) -> Number {
    spelling.parse().unwrap()
}

fn big(spelling: impl ToString) -> BigDecimal {
    spelling.to_string().parse().unwrap()
}

/// `==` on numbers compares their forms, so this also fails if one value has two.
#[track_caller]
fn assert_is(found: &Number, expected: &BigDecimal) {
    assert_eq!(found.to_string(), expected.normalized().to_plain_string());
    assert_eq!(*found, number(&expected.to_string()));
    assert_eq!(*found, number(&found.to_string()));
}

/// Whether only twos and fives are left below the line.
fn quotient_ends(a: &BigDecimal, b: &BigDecimal) -> bool {
    let (a, b) = (a.as_bigint_and_exponent().0, b.as_bigint_and_exponent().0);
    (a * BigInt::from(10).pow(200)).is_multiple_of(&b)
}

/// Half a unit in the 28th significant place.
fn tolerance(of: &BigDecimal) -> BigDecimal {
    BigDecimal::new(5.into(), of.fractional_digit_count() - of.digits() as i64 + 29)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn arithmetic_is_exact(a in spelling(), b in spelling()) {
        let (x, y, a, b) = (number(&a), number(&b), big(a), big(b));
        assert_is(&x.add(&y)?, &(&a + &b));
        assert_is(&x.subtract(&y)?, &(&a - &b));
        assert_is(&x.multiply(&y)?, &(&a * &b));
        assert_is(&x.negated(), &-&a);
        prop_assert_eq!(x.cmp(&y), a.cmp(&b));
        prop_assert_eq!(x.is_whole(), a.is_integer());
        if !b.is_zero() {
            assert_is(&x.remainder(&y)?, &(&a % &b));
        }
    }

    #[test]
    fn a_quotient_is_exact_or_the_nearest_with_28_digits(a in spelling(), b in spelling()) {
        prop_assume!(!big(&b).is_zero());
        let quotient = number(&a).divide(&number(&b))?;
        let (a, b, q) = (big(a), big(b), big(&quotient).normalized());
        assert_is(&quotient, &q);
        if quotient_ends(&a, &b) {
            prop_assert_eq!(q * b, a);
        } else {
            prop_assert!(q.digits() <= 28);
            prop_assert!((&q * &b - a).abs() < tolerance(&q) * b.abs());
        }
    }

    #[test]
    fn a_square_root_is_exact_or_the_nearest_with_28_digits(a in spelling()) {
        let a = a.trim_start_matches('-');
        prop_assert_eq!(number(a).multiply(&number(a))?.square_root()?, number(a));
        let root = big(number(a).square_root()?).normalized();
        let (below, above) = (&root - tolerance(&root), &root + tolerance(&root));
        prop_assert!(root.is_zero() || (below.square() < big(a) && big(a) < above.square()));
    }

    #[test]
    fn rounding_agrees_with_big_decimals(a in spelling(), places in -4..22i64) {
        use Rounding::*;
        for rounding in [Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven] {
            assert_is(&number(&a).round(places, rounding)?, &big(&a).with_scale_round(places, rounding));
        }
    }

    #[test]
    fn a_float_survives_the_trip(float: f64) {
        prop_assert_eq!(Number::from_f64(float).map(|number| number.to_f64()), Some(float));
    }
}

#[test]
fn the_least_machine_integer_is_nothing_special() {
    let (least, minus_one) = (Number::from(i64::MIN), Number::from(-1));
    let beyond = number("9223372036854775808");
    assert_eq!(least.negated(), beyond);
    assert_eq!(least.multiply(&minus_one), Ok(beyond.clone()));
    assert_eq!(least.divide(&minus_one), Ok(beyond.clone()));
    assert_eq!(least.remainder(&minus_one), Ok(Number::ZERO));
    assert_eq!(beyond.negated().as_i64(), Some(i64::MIN));
}

#[test]
fn every_spelling_of_a_number_has_one_form() {
    for (spelling, form) in [
        ("007", "7"),
        ("+1.50", "1.5"),
        ("-0.0", "0"),
        (".5", "0.5"),
        ("5.", "5"),
        ("1E3", "1000"),
        ("12e-3", "0.012"),
        ("1e20", "100000000000000000000"),
        ("0e999999999", "0"),
        ("0e-5000", "0"),
        ("1e0000000003", "1000"),
        (&format!("{0}1.5{0}", "0".repeat(5000)), "1.5"),
    ] {
        assert_eq!(
            spelling.parse::<Number>().map(|number| number.to_string()),
            Ok(form.into()),
            "{spelling}"
        );
    }
}

#[test]
fn what_is_no_number_or_out_of_range_is_refused() {
    for text in [
        "", "-", ".", "e5", "1e", "1e+", " 1", "1 ", "1,000", "1_0", "0x10", "NaN", "inf", "--1", "1.2.3",
        "١",
    ] {
        assert_eq!(text.parse::<Number>(), Err(ParseNumberError::Malformed), "{text}");
    }
    for text in
        ["1e1000", "1e-1001", "1e999999999", "1e-999999999", "1e99999999999999999999", &"9".repeat(1_000_000)]
    {
        assert_eq!(text.parse::<Number>(), Err(ParseNumberError::OutOfRange), "{text:.20}");
    }
    assert_eq!(Number::from_f64(f64::NAN).or(Number::from_f64(f64::INFINITY)), None);
}

#[test]
fn arithmetic_that_leaves_the_range_fails() {
    let (largest, smallest) = (number(&"9".repeat(1000)), number("1e-1000"));
    for result in [
        largest.add(&1.into()),
        largest.multiply(&largest),
        largest.round(-1, Rounding::HalfUp),
        smallest.multiply(&smallest),
        largest.divide(&smallest),
        largest.divide(&Number::ZERO),
        largest.remainder(&Number::ZERO),
        number("-1").square_root(),
    ] {
        assert_eq!(result.unwrap_err().code(), code::EXPRESSION);
    }
    assert_eq!(largest.round(i64::MIN, Rounding::HalfUp), Ok(Number::ZERO));
    assert_eq!(smallest.round(i64::MAX, Rounding::HalfUp), Ok(smallest));
}
