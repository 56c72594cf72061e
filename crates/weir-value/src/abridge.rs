//! Shortening a value for people to look at.

use crate::limits::VALUE_OVERHEAD;
use crate::{List, Object, Value, text};

impl Value {
    /// The value, or as much of its beginning as has about the [size](Self::size) `room`, with `…` and a
    /// count wherever something is left out. It takes time in proportion to `room`.
    #[must_use]
    pub fn abridged(&self, room: u64) -> Self {
        if self.size() <= room {
            return self.clone();
        }
        // A large member gets only a share, so that those after it are seen too.
        let mut left = room;
        let mut take = |name: usize, member: &Self| {
            let shown = (left > 4 * VALUE_OVERHEAD).then(|| member.abridged(left / 4))?;
            left = left.saturating_sub(name as u64 + shown.size());
            Some(shown)
        };
        let more = |hidden: usize| (hidden > 0).then(|| text!("… {hidden} more"));
        match self {
            Self::Text(text) if text.len() as u64 > room => {
                text!("{}… {} bytes in all", &text[..text.floor_char_boundary(room as usize)], text.len())
                    .into()
            }
            Self::Bytes(bytes) => text!("… {} bytes", bytes.len()).into(),
            Self::Xml(xml) => {
                text!("<{:.80}>… {} nodes", xml.root().name().written(), xml.root().extent()).into()
            }
            Self::List(list) => {
                let shown: Vec<_> = list.iter().map_while(|item| take(0, item)).collect();
                let more = more(list.len() - shown.len()).map(Self::from);
                shown.into_iter().chain(more).collect::<List>().into()
            }
            Self::Object(object) => {
                let members =
                    object.iter().map_while(|(name, member)| Some((name, take(name.len(), member)?)));
                let mut shown: Object = members.collect();
                more(object.len() - shown.len()).into_iter().for_each(|more| shown.insert("…", more));
                shown.into()
            }
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::Text(_) => self.clone(),
        }
    }
}
