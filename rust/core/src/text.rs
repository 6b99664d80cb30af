//! Rows of numbers as text, in the fewest digits that read back exactly.

pub trait Number: zmij::Float + Into<f64> + Sync {}
impl Number for f32 {}
impl Number for f64 {}

fn push<T: Number>(value: T, text: &mut Vec<u8>) {
    let whole = value.into() as i32;
    if f64::from(whole) == value.into() {
        text.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    } else {
        text.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    }
}

/// Appends each value, preceded by `separator`.
pub fn delimited<T: Number>(row: &[T], separator: u8, text: &mut Vec<u8>) {
    for &value in row {
        text.push(separator);
        push(value, text);
    }
}

/// Appends LIBSVM's ` index:value` for each value that is not zero.
pub fn sparse<T: Number>(row: &[T], text: &mut Vec<u8>) {
    for (index, &value) in (1_usize..).zip(row).filter(|&(_, &value)| value.into() != 0.0) {
        text.push(b' ');
        text.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
        text.push(b':');
        push(value, text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_have_no_point_and_sparse_rows_no_zeros() {
        let (mut dense, mut thin) = (Vec::new(), Vec::new());
        delimited(&[-3.0, 0.0, 0.1_f32], b',', &mut dense);
        sparse(&[-3.0, 0.0, 0.1_f64], &mut thin);
        assert_eq!((&dense[..], &thin[..]), (&b",-3,0,0.1"[..], &b" 1:-3 3:0.1"[..]));
    }
}
