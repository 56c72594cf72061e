//! Finds the name that somebody probably meant.

/// The candidate closest to `name`, if one is close enough to be a slip of the keyboard.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    const LONGEST_NAME: usize = 200;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_lowercase();
    let tolerated = (name.chars().count() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len() <= LONGEST_NAME)
        .filter_map(|candidate| {
            let known = candidate.as_ref().to_lowercase();
            let distance = strsim::osa_distance(&name, &known);
            let (short, long) = if name.len() < known.len() { (&name, &known) } else { (&known, &name) };
            let is_part = short.len() >= 3 && (long.starts_with(short) || long.ends_with(short));
            (distance <= tolerated || is_part).then_some((distance, candidate))
        })
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
