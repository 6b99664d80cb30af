//! Agreement between an observed and a predicted string, over any alphabet.
//!
//! Each score is returned as a numerator and a denominator, so that chains can be pooled.

use super::{Segment, segments};

/// An observed position with this letter is not counted, and ends a segment in both strings.
pub const UNKNOWN: char = '?';

#[derive(Clone, Copy, PartialEq)]
pub enum Sov {
    /// Rost, Sander and Schneider 1994.
    Rost,
    /// Zemla, Venclovas, Fidelis and Rost 1999.
    Zemla,
}

fn is_scored(letter: char, state: Option<char>) -> bool {
    letter != UNKNOWN && state.is_none_or(|state| state == letter)
}

/// Positions predicted rightly, and positions counted; only those of `state` if it is given.
pub fn matches(observed: &[char], predicted: &[char], state: Option<char>) -> (f64, f64) {
    let pairs = observed.iter().zip(predicted).filter(|&(&letter, _)| is_scored(letter, state));
    (pairs.clone().filter(|(a, b)| a == b).count() as f64, pairs.count() as f64)
}

/// Segment overlap.
pub fn sov(
    observed: &[char],
    predicted: &[char],
    definition: Sov,
    state: Option<char>,
) -> (f64, f64) {
    let masked = observed.iter().zip(predicted).map(|(&a, &b)| if a == UNKNOWN { a } else { b });
    let predicted: Vec<_> = segments(&masked.collect::<Vec<_>>()).collect();
    let (mut sum, mut divisor) = (0.0, 0);
    for truth in segments(observed).filter(|segment| is_scored(segment.state, state)) {
        let first = predicted.partition_point(|guess| guess.end <= truth.start);
        let overlapping = predicted[first..].iter().take_while(|guess| guess.start < truth.end);
        let mut partners = 0;
        for guess in overlapping.filter(|guess| guess.state == truth.state) {
            sum += overlap(&truth, guess, definition) * truth.length() as f64;
            partners += 1;
        }
        divisor += truth.length() * if definition == Sov::Zemla { partners.max(1) } else { 1 };
    }
    (sum, divisor as f64)
}

fn overlap(truth: &Segment<char>, guess: &Segment<char>, definition: Sov) -> f64 {
    let shared = truth.end.min(guess.end) - truth.start.max(guess.start);
    let extent = truth.end.max(guess.end) - truth.start.min(guess.start);
    let allowance = (extent - shared).min(shared).min(truth.length() / 2);
    let delta = match definition {
        Sov::Rost => allowance,
        Sov::Zemla => allowance.min(guess.length() / 2),
    };
    (shared + delta) as f64 / extent as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_helix_counts_once_for_rost_and_twice_for_zemla() {
        let [observed, predicted] = ["HHHH", "HCHH"].map(|s| s.chars().collect::<Vec<_>>());
        assert_eq!(sov(&observed, &predicted, Sov::Rost, None), (6.0, 4.0));
        assert_eq!(sov(&observed, &predicted, Sov::Zemla, None), (4.0, 8.0));
        assert_eq!(matches(&observed, &predicted, None), (3.0, 4.0));
    }
}
