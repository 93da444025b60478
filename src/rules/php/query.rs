//! The recipe's query: PHP assigns each pair to a variable, and the recipe prints the variables.

use fearless_simd::Simd;
use hashbrown::HashMap;

use super::key::{Depth, Target, read_key};
use super::natural::natural_order;
use crate::bytes::{Buffer, Extent, Span};
use crate::rules::spelling::{PHP_KEY, PHP_VALUE};

/// PHP's `max_input_vars`.
const MAX_PAIRS: usize = 1000;

/// A pair, with its texts in [`Variables::spelled`].
#[derive(Clone, Copy)]
struct Assignment {
    name: Extent,
    target: Target,
    value: Extent,
}

#[derive(Clone, Default)]
pub struct Variables {
    key: Buffer,
    spelled: Buffer,
    assignments: Vec<Assignment>,
}

impl Variables {
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, query: Span, out: &mut Buffer) {
        self.read_pairs(simd, query);
        self.sort_by_name();
        let spelled = &self.spelled;
        let name = |assignment: &Assignment| spelled.at(assignment.name);

        let start = out.len();
        for history in self.assignments.chunk_by(|a, b| name(a) == name(b)) {
            let last = history[history.len() - 1];
            let name = spelled.span(last.name);
            if let Target::Whole = last.target {
                write_name(simd, name, out.len() > start, out);
                out.push_span(simd, spelled.span(last.value));
            } else {
                for value in array_values(history, spelled) {
                    write_name(simd, name, out.len() > start, out);
                    out.extend(value);
                }
            }
        }
    }

    fn sort_by_name(&mut self) {
        let name = |assignment: &Assignment| self.spelled.at(assignment.name);
        self.assignments.sort_by(|a, b| name(a).iter().cmp(name(b)));
    }

    #[inline(always)]
    fn read_pairs<S: Simd>(&mut self, simd: S, query: Span) {
        self.spelled.clear();
        self.assignments.clear();
        let (mut at, mut count) = (0, 0);
        while at < query.len() && count < MAX_PAIRS {
            if query.get(at) == Some(b'&') {
                at += 1;
                continue;
            }
            count += 1;
            self.key.clear();
            at = PHP_KEY.write(simd, query, at, &mut self.key);
            at += usize::from(query.get(at) == Some(b'='));
            let value_start = self.spelled.len();
            at = PHP_VALUE.write(simd, query, at, &mut self.spelled);
            let value = Extent::new(value_start, self.spelled.len());
            if let Some((name, target)) = read_key(&self.key, &mut self.spelled) {
                self.assignments.push(Assignment { name, target, value });
            }
        }
    }
}

/// Names are lower-cased only now, after they were sorted.
#[inline(always)]
fn write_name<S: Simd>(simd: S, name: Span, follows_pair: bool, out: &mut Buffer) {
    out.push_first([b'&'], follows_pair.into());
    out.push_lower_case(simd, name);
    out.push(b'=');
}

/// Replays the assignments to one variable, and returns its elements as the recipe prints them.
fn array_values<'a>(history: &[Assignment], spelled: &'a Buffer) -> Vec<&'a [u8]> {
    let mut array = Array::default();
    for assignment in history {
        match assignment.target {
            Target::Whole => array = Array::default(),
            Target::NoElement => {}
            Target::Element { index, depth } => {
                let value =
                    if depth == Depth::Flat { spelled.at(assignment.value) } else { b"Array" };
                let is_stored =
                    array.store(index.map(|index| Index::new(spelled.at(index))), value);
                if is_stored && depth == Depth::TooDeep {
                    array = Array::default();
                }
            }
        }
    }
    array.values.sort_by(|a, b| natural_order(a, b));
    array.values
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index<'a> {
    Number(i64),
    Text(&'a [u8]),
}

impl<'a> Index<'a> {
    /// A text is a number only if the number prints as that text.
    fn new(text: &'a [u8]) -> Self {
        let number = str::from_utf8(text).ok().and_then(|text| text.parse::<i64>().ok());
        number
            .filter(|number| number.to_string().as_bytes() == text)
            .map_or(Self::Text(text), Self::Number)
    }
}

/// A PHP array: its values stay in the order in which their indices first appeared.
#[derive(Default)]
struct Array<'a> {
    values: Vec<&'a [u8]>,
    places: HashMap<Index<'a>, usize>,
    highest_number: Option<i64>,
}

impl<'a> Array<'a> {
    /// With no index, appends, which fails once the numbers have run out.
    fn store(&mut self, index: Option<Index<'a>>, value: &'a [u8]) -> bool {
        let next_number = self.highest_number.map_or(Some(0), |number| number.checked_add(1));
        let Some(index) = index.or(next_number.map(Index::Number)) else {
            return false;
        };
        if let Index::Number(number) = index {
            self.highest_number = self.highest_number.max(Some(number));
        }
        let place = *self.places.entry(index).or_insert(self.values.len());
        match self.values.get_mut(place) {
            Some(old) => *old = value,
            None => self.values.push(value),
        }
        true
    }
}
