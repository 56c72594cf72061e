//! Things that refer to each other by position, so that they stay plain data.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Arena<T> {
    slots: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub(super) fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub(super) fn insert(&mut self, item: T) -> u32 {
        let position = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.put_back(position, item);
        position
    }

    /// Empties the slot, but keeps it reserved.
    pub(super) fn take(&mut self, position: u32) -> T {
        self.slots[position as usize].take().expect("ids do not outlive what they name")
    }

    pub(super) fn put_back(&mut self, position: u32, item: T) {
        self.slots[position as usize] = Some(item);
    }

    /// Gives up a slot whose item has been taken.
    pub(super) fn free(&mut self, position: u32) {
        self.free.push(position);
    }

    #[inline]
    pub(super) fn get(&self, position: u32) -> &T {
        self.slots[position as usize].as_ref().expect("ids do not outlive what they name")
    }

    #[inline]
    pub(super) fn get_mut(&mut self, position: u32) -> &mut T {
        self.slots[position as usize].as_mut().expect("ids do not outlive what they name")
    }

    /// For an id that may have outlived what it named.
    pub(super) fn find(&self, position: u32) -> Option<&T> {
        self.slots.get(position as usize)?.as_ref()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.slots).filter_map(|(position, slot)| slot.as_ref().map(|_| position))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten()
    }
}
