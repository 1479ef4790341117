//! The chemical elements.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// By atomic number.
#[rustfmt::skip]
const SYMBOLS: [&str; 119] = [
    "X",
    "H", "He",
    "Li", "Be", "B", "C", "N", "O", "F", "Ne",
    "Na", "Mg", "Al", "Si", "P", "S", "Cl", "Ar",
    "K", "Ca", "Sc", "Ti", "V", "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Zn",
    "Ga", "Ge", "As", "Se", "Br", "Kr",
    "Rb", "Sr", "Y", "Zr", "Nb", "Mo", "Tc", "Ru", "Rh", "Pd", "Ag", "Cd",
    "In", "Sn", "Sb", "Te", "I", "Xe",
    "Cs", "Ba",
    "La", "Ce", "Pr", "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb",
    "Lu", "Hf", "Ta", "W", "Re", "Os", "Ir", "Pt", "Au", "Hg",
    "Tl", "Pb", "Bi", "Po", "At", "Rn",
    "Fr", "Ra",
    "Ac", "Th", "Pa", "U", "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No",
    "Lr", "Rf", "Db", "Sg", "Bh", "Hs", "Mt", "Ds", "Rg", "Cn",
    "Nh", "Fl", "Mc", "Lv", "Ts", "Og",
];

/// A chemical element, or `X` (number 0), which XYZ files use for a point that is no atom.
///
/// It is parsed from a symbol in any letter case or from an atomic number.
///
/// ```
/// use setkern_geometry::Element;
///
/// let chlorine: Element = "CL".parse()?;
/// assert_eq!(chlorine, "17".parse()?);
/// assert_eq!(chlorine.symbol(), "Cl");
/// assert!("Zz".parse::<Element>().is_err());
/// # Ok::<(), setkern_geometry::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Element(u8);

impl Element {
    /// The element with an atomic number, which is at most 118.
    pub fn from_number(number: u8) -> Result<Self, Error> {
        if usize::from(number) < SYMBOLS.len() {
            Ok(Self(number))
        } else {
            Err(Error::UnknownElement(number.to_string()))
        }
    }

    /// The atomic number.
    pub fn number(self) -> u8 {
        self.0
    }

    /// The symbol, such as `Cl`.
    pub fn symbol(self) -> &'static str {
        SYMBOLS[usize::from(self.0)]
    }
}

impl TryFrom<u8> for Element {
    type Error = Error;

    fn try_from(number: u8) -> Result<Self, Error> {
        Self::from_number(number)
    }
}

impl FromStr for Element {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match SYMBOLS.iter().position(|symbol| symbol.eq_ignore_ascii_case(text)) {
            Some(number) => Ok(Self(number as u8)),
            None => {
                Self::from_number(text.parse().map_err(|_| Error::UnknownElement(text.into()))?)
            }
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.symbol())
    }
}
