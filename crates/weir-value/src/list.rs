//! A shared list that is copied on write.

use std::fmt;
use std::ops::Deref;

use triomphe::Arc;

use crate::limits::{self, Measure};
use crate::shelf::Stamp;
use crate::{Result, Value};

#[derive(Clone, Default)]
pub struct List(Arc<Items>);

#[derive(Clone, Default)]
struct Items {
    values: Vec<Value>,
    measure: Measure,
    stamp: Stamp,
}

impl List {
    pub fn new() -> Self {
        Self::default()
    }

    /// Collects `items`, and stops at the first that fails or takes the list over a limit.
    pub fn try_collect(items: impl IntoIterator<Item = Result<Value>>) -> Result<Self> {
        let items = items.into_iter();
        let values = Vec::with_capacity(items.size_hint().0.min(limits::LIST_ITEMS));
        let mut list = Self(Arc::new(Items { values, ..Items::default() }));
        for item in items {
            list.push(item?)?;
        }
        Ok(list)
    }

    /// Appends `value`, unless that would pass a limit.
    pub fn push(&mut self, value: Value) -> Result<()> {
        let measure = self.measure_with(std::slice::from_ref(&value))?;
        let items = Arc::make_mut(&mut self.0);
        items.values.push(value);
        items.measure = measure;
        Ok(())
    }

    /// Appends all of `values` or, if that would pass a limit, none.
    pub fn extend(&mut self, values: &[Value]) -> Result<()> {
        let measure = self.measure_with(values)?;
        let items = Arc::make_mut(&mut self.0);
        items.values.extend_from_slice(values);
        items.measure = measure;
        Ok(())
    }

    /// Lets `change` alter the item at `index`, which must exist.
    pub fn update<T>(&mut self, index: usize, change: impl FnOnce(&mut Value) -> T) -> T {
        let Items { values, measure, stamp } = Arc::make_mut(&mut self.0);
        stamp.erase();
        let old = values[index].measure();
        let result = change(&mut values[index]);
        measure.replace(old, values[index].measure(), values.iter());
        result
    }

    /// Removes the item at `index`, which must exist.
    pub fn remove(&mut self, index: usize) -> Value {
        let Items { values, measure, stamp } = Arc::make_mut(&mut self.0);
        stamp.erase();
        let old = values.remove(index);
        measure.subtract(old.measure(), values.iter());
        old
    }

    /// The position that `index` names, counting from the end if it is negative.
    pub fn position(&self, index: i64) -> Option<usize> {
        let distance = usize::try_from(index.unsigned_abs()).ok()?;
        if index < 0 { self.len().checked_sub(distance) } else { (distance < self.len()).then_some(distance) }
    }

    pub fn into_vec(self) -> Vec<Value> {
        Arc::unwrap_or_clone(self.0).values
    }

    pub(crate) fn stamp(&self) -> &Stamp {
        &self.0.stamp
    }

    pub(crate) fn measure(&self) -> Measure {
        self.0.measure
    }

    #[inline]
    fn measure_with(&self, more: &[Value]) -> Result<Measure> {
        limits::check_list(self.len() + more.len())?;
        let mut measure = self.0.measure;
        more.iter().for_each(|value| measure.add(value.measure()));
        measure.check().map(|()| measure)
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0.values
    }
}

impl From<Vec<Value>> for List {
    fn from(values: Vec<Value>) -> Self {
        let mut measure = Measure::default();
        values.iter().for_each(|value| measure.add(value.measure()));
        Self(Arc::new(Items { values, measure, stamp: Stamp::default() }))
    }
}

impl<V: Into<Value>> FromIterator<V> for List {
    fn from_iter<I: IntoIterator<Item = V>>(items: I) -> Self {
        items.into_iter().map(Into::into).collect::<Vec<_>>().into()
    }
}

impl<'a> IntoIterator for &'a List {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.measure() == other.measure() && self[..] == other[..])
    }
}

impl Eq for List {}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
