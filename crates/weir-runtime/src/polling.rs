//! How often a server looks at folders.
//!
//! It looks rather than listens, since a network share or a container's mount tells nobody what others write.

use weir_value::Duration;

pub(crate) const SHORTEST_REST: Duration = Duration::from_millis(250);
const LONGEST_REST: Duration = Duration::from_secs(10);

/// A folder that `took` long to look at is looked at seldom, so that looking takes a hundredth of the time.
pub(crate) fn rest_after(took: Duration) -> Duration {
    (took * 100).clamp(SHORTEST_REST, LONGEST_REST)
}
