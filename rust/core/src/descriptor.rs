//! The list of kernels: what each needs, how many values it gives, and which function computes it.

use crate::matrix::{column_means, covariance, dct, ngram, pseudo};
use crate::sequence::autocorrelation::{Statistic, autocorrelation};
use crate::sequence::{self, ctd, order};
use crate::structure::{pairs, sets};
use crate::{Backend, Row, divide, possum};
use serde::Deserialize;

/// The largest size of a matrix entry, so that no descriptor overflows even `f32`.
pub const MAX_SCORE: f64 = 1e10;

/// What a kernel reads of one protein. A part that it does not need may be empty.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    /// Upper-case residues or, for sets 1 to 3, the states H, E and C.
    pub letters: &'a [u8],
    pub matrix: &'a [Row],
}

impl Chain<'_> {
    pub fn length(&self) -> usize {
        self.letters.len().max(self.matrix.len())
    }
}

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Kernel {
    Autocovariance {
        max_lag: usize,
    },
    CrossCovariance {
        max_lag: usize,
    },
    Dct,
    Bigram {
        lag: usize,
        normalize: bool,
    },
    Trigram {
        normalize: bool,
    },
    PseudoPssm {
        max_lag: usize,
    },
    Mean,

    Set1,
    Set2,
    Set3,
    Pairs,

    Aac,
    Dpc,
    Pseaac {
        max_lag: usize,
        weight: f64,
        tables: Box<[order::Coupling; 1]>,
    },
    Apseaac {
        max_lag: usize,
        weight: f64,
        tables: Box<[order::Coupling; 2]>,
    },
    Qso {
        max_lag: usize,
        weight: f64,
        normalize: bool,
        tables: Box<[order::Coupling; 2]>,
    },
    Ctd {
        groupings: Vec<ctd::Grouping>,
    },
    Moran {
        max_lag: usize,
        properties: Vec<Row>,
    },
    Geary {
        max_lag: usize,
        properties: Vec<Row>,
    },
    MoreauBroto {
        max_lag: usize,
        properties: Vec<Row>,
    },

    DFpssm,
    SmoothedPssm {
        smooth: usize,
        slide: usize,
    },
    AbPssm,
    PssmComposition,
    RpmPssm,
    SFpssm,
    Eedp,
    Edp,
    TpcPssm,
    Rpssm,
    PsePssm {
        alpha: usize,
    },
    DpPssm {
        alpha: usize,
    },

    /// Another kernel's values, divided by the chain's length.
    PerResidue {
        kernel: Box<Kernel>,
    },
    /// Several kernels' values, one after another.
    Joined {
        kernels: Vec<Kernel>,
    },
}

impl Kernel {
    pub fn width(&self) -> usize {
        use Kernel::*;
        match self {
            Mean | Aac | DFpssm | Edp => 20,
            Dct | Bigram { .. } | Dpc | Eedp | TpcPssm => 400,
            AbPssm | PssmComposition | RpmPssm | SFpssm => 400,
            Trigram { .. } => 8000,
            Autocovariance { max_lag } => 20 * max_lag,
            CrossCovariance { max_lag } => 380 * max_lag,
            PseudoPssm { max_lag } => 20 * (1 + max_lag),
            Set1 => 12,
            Set2 => 25,
            Set3 => 75,
            Pairs => pairs::WIDTH,
            Pseaac { max_lag, .. } => 20 + max_lag,
            Apseaac { max_lag, .. } => 20 + 2 * max_lag,
            Qso { max_lag, .. } => 2 * (20 + max_lag),
            Ctd { groupings } => 21 * groupings.len(),
            Moran { max_lag, properties }
            | Geary { max_lag, properties }
            | MoreauBroto { max_lag, properties } => max_lag * properties.len(),
            SmoothedPssm { slide, .. } => 20 * slide,
            Rpssm => 110,
            PsePssm { .. } => 40,
            DpPssm { alpha } => 40 * (1 + alpha),
            PerResidue { kernel } => kernel.width(),
            Joined { kernels } => kernels.iter().map(Self::width).sum(),
        }
    }

    fn check(&self, chain: Chain) -> Result<(), String> {
        use Kernel::*;
        let (letters, rows) = (chain.letters.len(), chain.matrix.len());
        match self {
            PerResidue { kernel } => kernel.check(chain),
            Joined { kernels } => kernels.iter().try_for_each(|kernel| kernel.check(chain)),
            Set1 | Set2 | Set3 => {
                let is_state = |s: u8| (s == b'H') | (s == b'E') | (s == b'C');
                let valid = chain.letters.iter().fold(letters > 0, |valid, &s| valid & is_state(s));
                valid.then_some(()).ok_or_else(|| "its states must be H, E and C".into())
            }
            Aac
            | Dpc
            | Pseaac { .. }
            | Apseaac { .. }
            | Qso { .. }
            | Ctd { .. }
            | Moran { .. }
            | Geary { .. }
            | MoreauBroto { .. } => {
                (letters > 0).then_some(()).ok_or_else(|| "its sequence is empty".into())
            }
            PssmComposition | RpmPssm | SFpssm if letters != rows => {
                Err(format!("it has {letters} residues but its matrix has {rows} rows"))
            }
            _ => (rows > 0).then_some(()).ok_or_else(|| "its matrix is empty".into()),
        }
    }

    fn compute(&self, backend: Backend, chain: Chain, mut out: &mut [f64]) {
        use Kernel::*;
        let Chain { letters, matrix } = chain;
        let length = chain.length() as f64;
        let mut correlate = |statistic, properties: &[Row], max_lag: &usize| {
            autocorrelation(backend, statistic, letters, properties, *max_lag, out);
        };
        match self {
            Autocovariance { .. } => covariance::autocovariance(backend, matrix, out),
            CrossCovariance { .. } => covariance::cross_covariance(backend, matrix, out),
            Dct => dct::dct(backend, matrix, out),
            Bigram { lag, normalize } => {
                ngram::bigram(backend, matrix, *lag, out);
                per_term(*normalize, chain, *lag, out);
            }
            Trigram { normalize } => {
                ngram::trigram(backend, matrix, out);
                per_term(*normalize, chain, 2, out);
            }
            PseudoPssm { .. } => pseudo::pseudo_pssm(backend, matrix, out),
            Mean => out.copy_from_slice(&column_means(matrix)),

            Set1 => sets::set1(letters, out),
            Set2 => sets::set2(letters, out),
            Set3 => sets::set3(backend, letters, out),
            Pairs => pairs::pairs(matrix, out),

            Aac => sequence::shares(&sequence::counts(letters), out),
            Dpc => sequence::shares(sequence::pair_counts(letters, 1).as_flattened(), out),
            Pseaac { weight, tables, .. } => {
                order::pseudo_composition(letters, tables, *weight, out)
            }
            Apseaac { weight, tables, .. } => {
                order::pseudo_composition(letters, tables, *weight, out)
            }
            Qso { weight, normalize, tables, .. } => {
                order::quasi_order(letters, tables, *weight, *normalize, out);
            }
            Ctd { groupings } => ctd::ctd(letters, groupings, out),
            Moran { max_lag, properties } => correlate(Statistic::Moran, properties, max_lag),
            Geary { max_lag, properties } => correlate(Statistic::Geary, properties, max_lag),
            MoreauBroto { max_lag, properties } => {
                correlate(Statistic::MoreauBroto, properties, max_lag);
            }

            DFpssm => possum::d_fpssm(matrix, out),
            SmoothedPssm { smooth, .. } => possum::smoothed(matrix, *smooth, out),
            AbPssm => possum::block_means(matrix, out),
            PssmComposition => possum::sum_by_residue(chain, |score| score, length, out),
            RpmPssm => possum::sum_by_residue(chain, |score| score.max(0.0), length, out),
            SFpssm => {
                let kept = |score: f64| if score <= 7.0 { score.max(0.0) } else { 0.0 };
                possum::sum_by_residue(chain, kept, 1.0, out);
            }
            Eedp => out.copy_from_slice(possum::eedp(backend, matrix).as_flattened()),
            Edp => out.copy_from_slice(&column_means(&possum::eedp(backend, matrix))),
            TpcPssm => possum::tpc(backend, matrix, out),
            Rpssm => possum::rpssm(backend, matrix, out),
            PsePssm { alpha } => possum::pse(backend, matrix, *alpha, out),
            DpPssm { alpha } => possum::dp(backend, matrix, *alpha, out),

            PerResidue { kernel } => {
                kernel.compute(backend, chain, out);
                divide(out, length);
            }
            Joined { kernels } => {
                for kernel in kernels {
                    let (part, rest) = out.split_at_mut(kernel.width());
                    kernel.compute(backend, chain, part);
                    out = rest;
                }
            }
        }
    }
}

/// If asked, turns sums over rows `span` apart into means.
fn per_term(normalize: bool, chain: Chain, span: usize, out: &mut [f64]) {
    if normalize {
        divide(out, chain.length().saturating_sub(span) as f64);
    }
}

/// A kernel, and how its matrix is made from a chain.
#[derive(Deserialize)]
pub struct Descriptor {
    pub kernel: Kernel,
    /// If given, row i of the matrix is this table's row for residue i, or zeros.
    pub substitution: Option<Box<[Row; 20]>>,
    /// Whether entries pass through the logistic function first.
    pub sigmoid: bool,
}

impl From<Kernel> for Descriptor {
    fn from(kernel: Kernel) -> Self {
        Self { kernel, substitution: None, sigmoid: false }
    }
}

impl Descriptor {
    pub fn width(&self) -> usize {
        self.kernel.width()
    }

    /// Writes `width()` values, or says what is wrong with the chain.
    pub fn compute(&self, backend: Backend, chain: Chain, out: &mut [f64]) -> Result<(), String> {
        assert_eq!(out.len(), self.width());
        compute_all(std::slice::from_ref(self), backend, chain, out)
    }

    fn describe(&self, backend: Backend, chain: Chain, out: &mut [f64]) -> Result<(), String> {
        let mut made: Vec<Row> = Vec::new();
        if let Some(table) = &self.substitution {
            if let (Kernel::Bigram { lag, normalize }, false) = (&self.kernel, self.sigmoid) {
                ngram::table_bigram(backend, chain.letters, &table[..], *lag, out);
                per_term(*normalize, chain, *lag, out);
                return Ok(());
            }
            let row = |&letter: &u8| table.get(sequence::code(letter)).copied().unwrap_or_default();
            made.extend(chain.letters.iter().map(row));
        } else if self.sigmoid {
            made.extend(chain.matrix);
        }
        if self.sigmoid {
            made.as_flattened_mut().iter_mut().for_each(|x| *x = 1.0 / (1.0 + (-*x).exp()));
        }
        let chain = if made.is_empty() { chain } else { Chain { matrix: &made, ..chain } };
        self.kernel.check(chain)?;
        self.kernel.compute(backend, chain, out);
        Ok(())
    }
}

/// Several descriptors of one chain, side by side, while its matrix is in cache.
pub fn compute_all(
    descriptors: &[Descriptor],
    backend: Backend,
    chain: Chain,
    mut out: &mut [f64],
) -> Result<(), String> {
    check_entries(backend, chain.matrix)?;
    for descriptor in descriptors {
        let (part, rest) = out.split_at_mut(descriptor.width());
        descriptor.describe(backend, chain, part)?;
        out = rest;
    }
    Ok(())
}

fn check_entries(backend: Backend, matrix: &[Row]) -> Result<(), String> {
    let (entries, is_sound) = (matrix.as_flattened(), |value: &f64| value.abs() <= MAX_SCORE);
    // Counting, unlike stopping at the first, lets the compiler use vectors.
    if vectorize!(backend, entries.iter().filter(|value| is_sound(value)).count()) == entries.len()
    {
        return Ok(());
    }
    let index = entries.iter().position(|value| !is_sound(value)).unwrap_or(0);
    Err(format!(
        "its matrix holds {:e} in row {}; values must be finite and at most {MAX_SCORE:e} in size",
        entries[index],
        index / 20 + 1
    ))
}
