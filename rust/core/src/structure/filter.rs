//! Huang and Chen's filter, which revises helix and strand residues that lack support.

/// An H stays if both neighbours are H, an E if either is E, and a C always. Any other residue
/// takes the majority of the seven around it: on a tie its own state, else C before E before H.
pub fn filter(states: &[u8]) -> Vec<u8> {
    let revise = |i: usize| {
        let state = states[i];
        let [before, after] = [i.wrapping_sub(1), i + 1].map(|j| states.get(j) == Some(&state));
        let supported = match state {
            b'H' => before && after,
            b'E' => before || after,
            _ => true,
        };
        if supported {
            return state;
        }
        let window = &states[i.saturating_sub(3)..states.len().min(i + 4)];
        let votes = |candidate: &u8| window.iter().filter(|&s| s == candidate).count();
        // Of equal candidates, `max_by_key` takes the last.
        [b'H', b'E', b'C', state].into_iter().max_by_key(votes).unwrap_or(state)
    };
    (0..states.len()).map(revise).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_residues_join_the_majority() {
        assert_eq!(filter(b"CCCHCCCEECC"), b"CCCCCCCEECC");
        assert_eq!(filter(b"HHHEHHH"), b"HHHHHHH");
    }
}
