//! Exact decimal numbers: machine integers while they fit, big ones beyond.

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

pub use bigdecimal::RoundingMode as Rounding;
use bigdecimal::num_bigint::{BigInt, Sign};
use bigdecimal::{BigDecimal, Signed, ToPrimitive, Zero};
use num_integer::Integer;
use triomphe::Arc;

use crate::limits::NUMBER_DIGITS;
use crate::{Fault, Result, Text, text};

/// The significant digits of a quotient that never ends.
const QUOTIENT_DIGITS: NonZeroU64 = NonZeroU64::new(28).unwrap();
/// With this scale at most, two small numbers can be lined up in an `i128`.
const SMALL_SCALE: u32 = 18;

/// Each number has one form, with no trailing zeros, so the derived `Eq` and `Hash` go by value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(Form);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Form {
    /// `units / 10^scale`
    Small {
        units: i64,
        scale: u32,
    },
    Big(Arc<BigDecimal>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ParseNumberError {
    #[error("not a number")]
    Malformed,
    #[error("a number may have at most {NUMBER_DIGITS} digits on each side of its point")]
    OutOfRange,
}

impl Number {
    pub const ZERO: Self = Self::whole(0);

    const fn whole(units: i64) -> Self {
        Self(Form::Small { units, scale: 0 })
    }

    /// `units / 10^scale`
    pub fn scaled(mut units: i128, mut scale: u32) -> Self {
        while scale > 0 && units % 10 == 0 {
            (units, scale) = (units / 10, scale - 1);
        }
        match i64::try_from(units) {
            Ok(units) if scale <= SMALL_SCALE => Self(Form::Small { units, scale }),
            _ => Self(Form::Big(Arc::new(BigDecimal::new(units.into(), scale.into()).normalized()))),
        }
    }

    /// The shortest decimal that reads back as `float`; `None` for infinities and NaN.
    pub fn from_f64(float: f64) -> Option<Self> {
        text!("{float:e}").parse().ok()
    }

    fn from_big(exact: BigDecimal) -> Result<Self> {
        let big = match exact.fractional_digit_count() > NUMBER_DIGITS {
            true => exact.with_scale_round(NUMBER_DIGITS, Rounding::HalfEven).normalized(),
            false => exact.normalized(),
        };
        let scale = big.fractional_digit_count();
        let whole_digits = big.digits() as i64 - scale;
        if whole_digits > NUMBER_DIGITS || big.is_zero() != exact.is_zero() {
            return Err(Fault::expression(text!("overflow: {}", ParseNumberError::OutOfRange)));
        }
        if let Ok(scale @ ..=SMALL_SCALE) = u32::try_from(scale.max(0))
            && whole_digits <= 19
            && let Some(units) = big.with_scale(scale.into()).into_bigint_and_scale().0.to_i64()
        {
            return Ok(Self(Form::Small { units, scale }));
        }
        Ok(Self(Form::Big(Arc::new(big))))
    }

    fn to_big(&self) -> BigDecimal {
        match &self.0 {
            Form::Small { units, scale } => BigDecimal::new((*units).into(), (*scale).into()),
            Form::Big(big) => (**big).clone(),
        }
    }

    /// The number, if it is whole and fits.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Form::Small { units, scale: 0 } = self.0 { Some(units) } else { None }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        const EXACT_UNITS: u64 = 1 << f64::MANTISSA_DIGITS;
        match self.0 {
            Form::Small { units, scale: 0 } => units as f64,
            // Both sides are exact as floats, so their quotient is correctly rounded.
            Form::Small { units, scale } if units.unsigned_abs() <= EXACT_UNITS => {
                units as f64 / 10u64.pow(scale) as f64
            }
            _ => self.to_text().parse().unwrap_or(f64::NAN),
        }
    }

    pub fn to_text(&self) -> Text {
        self.as_i64().map_or_else(|| text!("{self}"), |whole| itoa::Buffer::new().format(whole).into())
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.as_i64() == Some(0)
    }

    pub fn is_whole(&self) -> bool {
        match &self.0 {
            Form::Small { scale, .. } => *scale == 0,
            Form::Big(big) => big.fractional_digit_count() <= 0,
        }
    }

    pub fn is_negative(&self) -> bool {
        *self < Self::ZERO
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        Self::ZERO.subtract(self).expect("the range of numbers is symmetric")
    }

    #[inline]
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.whole_result(other, i64::checked_add)
            .map_or_else(|| self.combine(other, |a, b| a + b, |a, b| a + b), Ok)
    }

    #[inline]
    pub fn subtract(&self, other: &Self) -> Result<Self> {
        self.whole_result(other, i64::checked_sub)
            .map_or_else(|| self.combine(other, |a, b| a - b, |a, b| a - b), Ok)
    }

    /// Takes the sign of `self`.
    pub fn remainder(&self, divisor: &Self) -> Result<Self> {
        divisor.check_divisor()?;
        self.whole_result(divisor, i64::checked_rem)
            .map_or_else(|| self.combine(divisor, |a, b| a % b, |a, b| a % b), Ok)
    }

    #[inline]
    pub fn multiply(&self, other: &Self) -> Result<Self> {
        if let Some(product) = self.whole_result(other, i64::checked_mul) {
            return Ok(product);
        }
        match (&self.0, &other.0) {
            (&Form::Small { units: a, scale: a_scale }, &Form::Small { units: b, scale: b_scale }) => {
                Ok(Self::scaled(i128::from(a) * i128::from(b), a_scale + b_scale))
            }
            _ => Self::from_big(self.to_big() * other.to_big()),
        }
    }

    /// Exact if the quotient ends; otherwise rounded half-even to 28 significant digits.
    pub fn divide(&self, divisor: &Self) -> Result<Self> {
        /// Most quotients that end do so within this many places.
        const QUICK_PLACES: u32 = 6;
        divisor.check_divisor()?;
        if let Some((a, b, _)) = self.lined_up(divisor) {
            for places in [0, QUICK_PLACES] {
                if let Some(a) = a.checked_mul(10i128.pow(places)).filter(|a| a % b == 0) {
                    return Ok(Self::scaled(a / b, places));
                }
            }
        }
        let (a, a_scale) = self.to_big().into_bigint_and_scale();
        let (b, b_scale) = divisor.to_big().into_bigint_and_scale();
        // A quotient that ends needs no more places than the divisor has bits.
        let places = b.bits() + QUOTIENT_DIGITS.get() + 1;
        let (quotient, rest) = (a * BigInt::from(10).pow(places as u32)).div_rem(&b);
        let scale = a_scale - b_scale + places as i64;
        Self::from_leading_digits(quotient, scale, rest.is_zero())
    }

    /// Exact if the root ends; otherwise rounded as a quotient is.
    pub fn square_root(&self) -> Result<Self> {
        if self.is_negative() {
            return Err(Fault::expression("a negative number has no square root"));
        }
        let square = self.to_big();
        let scale = square.fractional_digit_count() / 2 + QUOTIENT_DIGITS.get() as i64 + 2;
        let (square, _) = square.with_scale(2 * scale).into_bigint_and_scale();
        let root = square.sqrt();
        let is_exact = &root * &root == square;
        Self::from_leading_digits(root, scale, is_exact)
    }

    /// `units / 10^scale`. Unless they are all the digits, there must be more than 28 of them.
    fn from_leading_digits(units: BigInt, scale: i64, are_all: bool) -> Result<Self> {
        if are_all {
            return Self::from_big(BigDecimal::new(units, scale));
        }
        // One more digit stands for the rest, so that what was cut off never looks like a tie.
        let endless = BigDecimal::new(units.signum() + units * 10, scale + 1);
        Self::from_big(endless.with_precision_round(QUOTIENT_DIGITS, Rounding::HalfEven))
    }

    /// Rounds to `places` after the point, or before it if negative.
    pub fn round(&self, places: i64, rounding: Rounding) -> Result<Self> {
        match (&self.0, u32::try_from(places)) {
            (&Form::Small { scale, .. }, Ok(places)) if scale <= places => Ok(self.clone()),
            (&Form::Small { units, scale }, Ok(places)) => {
                let (kept, cut) = units.unsigned_abs().div_rem(&10u64.pow(scale - places));
                let (first_cut, later_cut) = cut.div_rem(&10u64.pow(scale - places - 1));
                let sign = if units < 0 { Sign::Minus } else { Sign::Plus };
                let last = rounding.round_pair(sign, ((kept % 10) as u8, first_cut as u8), later_cut == 0);
                let rounded = i128::from(kept - kept % 10) + i128::from(last);
                Ok(Self::scaled(rounded * i128::from(units.signum()), places))
            }
            _ => {
                let places = places.clamp(-NUMBER_DIGITS - 1, NUMBER_DIGITS);
                Self::from_big(self.to_big().with_scale_round(places, rounding))
            }
        }
    }

    /// What the number adds to a value's size.
    #[inline]
    pub(crate) fn extra_bytes(&self) -> usize {
        #[cold]
        fn digits(big: &BigDecimal) -> usize {
            (big.digits() + big.fractional_digit_count().unsigned_abs()) as usize
        }
        match &self.0 {
            Form::Small { .. } => 0,
            Form::Big(big) => digits(big),
        }
    }

    fn check_divisor(&self) -> Result<()> {
        if self.is_zero() { Err(Fault::expression("division by zero")) } else { Ok(()) }
    }

    #[inline]
    fn whole_result(&self, other: &Self, operation: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        operation(self.as_i64()?, other.as_i64()?).map(Self::whole)
    }

    /// The units of two small numbers at their common scale.
    fn lined_up(&self, other: &Self) -> Option<(i128, i128, u32)> {
        let (&Form::Small { units: a, scale: a_scale }, &Form::Small { units: b, scale: b_scale }) =
            (&self.0, &other.0)
        else {
            return None;
        };
        let scale = a_scale.max(b_scale);
        let widen = |units: i64, from: u32| i128::from(units) * i128::from(10i64.pow(scale - from));
        Some((widen(a, a_scale), widen(b, b_scale), scale))
    }

    #[inline(never)]
    fn combine(
        &self,
        other: &Self,
        small: fn(i128, i128) -> i128,
        big: fn(BigDecimal, BigDecimal) -> BigDecimal,
    ) -> Result<Self> {
        match self.lined_up(other) {
            Some((a, b, scale)) => Ok(Self::scaled(small(a, b), scale)),
            None => Self::from_big(big(self.to_big(), other.to_big())),
        }
    }

    /// Reads `[+-]digits[.digits][e[+-]digits]`; the digits on one side of the point may be absent.
    #[inline]
    pub fn from_ascii(spelling: &[u8]) -> Result<Self, ParseNumberError> {
        if (1..=18).contains(&spelling.len()) && spelling.iter().all(u8::is_ascii_digit) {
            return Ok(Self::whole(append_digits(0, spelling)));
        }
        Self::from_any_spelling(spelling)
    }

    fn from_any_spelling(spelling: &[u8]) -> Result<Self, ParseNumberError> {
        use ParseNumberError::{Malformed, OutOfRange};
        let (negative, rest) = split_sign(spelling);
        let (whole, rest) = split_digits(rest);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let exponent = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return Err(Malformed),
            [] => 0,
            [b'e' | b'E', rest @ ..] => {
                let (negative, rest) = split_sign(rest);
                match split_digits(rest) {
                    ([], _) | (_, [_, ..]) => return Err(Malformed),
                    (digits, _) if without_leading_zeros(digits).len() > 9 => return Err(OutOfRange),
                    (digits, _) => append_digits(0, digits) * if negative { -1 } else { 1 },
                }
            }
            _ => return Err(Malformed),
        };
        if exponent == 0 && whole.len() + fraction.len() <= 18 {
            let units = append_digits(append_digits(0, whole), fraction);
            return Ok(Self::scaled(if negative { -units } else { units }.into(), fraction.len() as u32));
        }
        let digits = [whole, fraction].concat();
        let Some(last) = digits.iter().rposition(|&digit| digit != b'0') else { return Ok(Self::ZERO) };
        let significant = without_leading_zeros(&digits[..=last]);
        let scale = (last + 1) as i64 - whole.len() as i64 - exponent;
        if scale > NUMBER_DIGITS || significant.len() as i64 - scale > NUMBER_DIGITS {
            return Err(OutOfRange);
        }
        let units = BigInt::parse_bytes(significant, 10).ok_or(Malformed)?;
        Self::from_big(BigDecimal::new(if negative { -units } else { units }, scale)).map_err(|_| OutOfRange)
    }
}

fn split_sign(spelling: &[u8]) -> (bool, &[u8]) {
    match spelling {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, spelling),
    }
}

fn split_digits(spelling: &[u8]) -> (&[u8], &[u8]) {
    spelling.split_at(spelling.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn without_leading_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

#[inline]
fn append_digits(units: i64, digits: &[u8]) -> i64 {
    digits.iter().fold(units, |units, digit| units * 10 + i64::from(digit - b'0'))
}

impl Default for Number {
    fn default() -> Self {
        Self::ZERO
    }
}

impl FromStr for Number {
    type Err = ParseNumberError;

    fn from_str(spelling: &str) -> Result<Self, ParseNumberError> {
        Self::from_ascii(spelling.as_bytes())
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64()) {
            return a.cmp(&b);
        }
        self.lined_up(other).map_or_else(|| self.to_big().cmp(&other.to_big()), |(a, b, _)| a.cmp(&b))
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Every digit, and never an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Form::Small { units, scale: 0 } => f.write_str(itoa::Buffer::new().format(units)),
            Form::Small { units, scale } => {
                let (whole, fraction) = units.unsigned_abs().div_rem(&10u64.pow(scale));
                let (sign, width) = (if units < 0 { "-" } else { "" }, scale as usize);
                write!(f, "{sign}{whole}.{fraction:0width$}")
            }
            Form::Big(ref big) => big.write_plain_string(f),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! number_from {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Number {
            #[inline]
            fn from(integer: $integer) -> Self {
                i64::try_from(integer as i128).map_or_else(|_| Self::scaled(integer as i128, 0), Self::whole)
            }
        }
    )+};
}

number_from!(i32, i64, u16, u32, u64, usize);
