//! The fast path: rows whose numbers sit in their regular columns, decoded without branches.

use super::Values;

/// Reads 20 right-aligned numbers from words of four characters, the first of them a space.
#[inline(always)]
fn decode(words: [u32; 20], most_digits: u32) -> Option<[i32; 20]> {
    let (mut values, mut valid) = ([0; 20], true);
    for j in 0..20 {
        let [lead, a, b, c] = [0, 8, 16, 24].map(|shift| words[j] >> shift & 0xff);
        let [hundreds, tens, units] = [a, b, c].map(|byte| byte.wrapping_sub(b'0'.into()));
        let (space, minus) = (u32::from(b' '), u32::from(b'-'));
        let one_digit = (a == space) & ((b == space) | (b == minus));
        let two_digits = (tens < 10) & ((a == space) | (a == minus));
        let three_digits = (tens < 10) & (hundreds < 10) & (most_digits == 3);
        valid &= (lead == space) & (units < 10) & (one_digit | two_digits | three_digits);
        let digit = |value: u32| if value < 10 { value as i32 } else { 0 };
        let size = 100 * digit(hundreds) + 10 * digit(tens) + digit(units);
        values[j] = if (a == minus) | (b == minus) { -size } else { size };
    }
    valid.then_some(values)
}

/// The four characters that end each of 20 fields of `WIDTH`; `text` starts four before the first end.
#[inline(always)]
fn words<const WIDTH: usize>(text: &[u8]) -> [u32; 20] {
    let text = &text[..19 * WIDTH + 4];
    let mut words = [0; 20];
    for j in 0..20 {
        let at = j * WIDTH;
        words[j] = u32::from_le_bytes([text[at], text[at + 1], text[at + 2], text[at + 3]]);
        if WIDTH == 3 {
            words[j] = words[j] & !0xff | u32::from(b' ');
        }
    }
    words
}

#[inline(always)]
fn with_width<const WIDTH: usize>(rest: &[u8]) -> Option<Values> {
    // Two spaces, the scores, a space, the percentages, then the information content.
    let scores_end = 2 + 20 * WIDTH;
    let row = rest.get(..scores_end + 86)?;
    let tail = &row[scores_end + 81..];
    (row[..2] == *b"  " && row[scores_end] == b' ' && tail[0] == b' ' && tail[3] == b'.')
        .then_some(())?;
    let scores = decode(words::<WIDTH>(&row[WIDTH - 2..]), 2)?;
    let percentages = decode(words::<4>(&row[scores_end + 1..]), 3)?;
    let mut values = ([0.0; 20], [0.0; 20]);
    for j in 0..20 {
        values.0[j] = scores[j].into();
    }
    for j in 0..20 {
        values.1[j] = percentages[j] as f32;
    }
    Some(values)
}

/// Parses what follows the residue, or gives up on any irregularity.
#[inline(always)]
pub fn parse(rest: &[u8]) -> Option<Values> {
    match with_width::<4>(rest) {
        None => with_width::<3>(rest),
        values => values,
    }
}
