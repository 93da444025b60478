//! The numbers that `count --sum` adds up.

use crate::cli::records::{Place, Problem, Records};

/// Replaces `amounts` with each record's number in `field`, and rejects those that have none.
pub fn read_all(records: &mut Records, field: usize, amounts: &mut Vec<u64>) {
    let problem = Problem::new("no whole number to add up").showing(Place::Field(field));
    amounts.clear();
    for index in 0..records.count() {
        let amount = parse(records.field(field, index), !records.input.has_decimal_comma);
        amounts.push(amount.unwrap_or_else(|| {
            records.outcomes.reject(index, problem);
            0
        }));
    }
}

/// A whole number, perhaps with commas between its thousands. An empty cell is 0.
fn parse(cell: &[u8], may_have_commas: bool) -> Option<u64> {
    let cell = without_zero_decimals(cell.trim_ascii(), may_have_commas);
    let mut groups = cell.split(|&byte| may_have_commas && byte == b',');
    let first = groups.next().unwrap_or_default();
    // `0,500` and `1,50` have decimal commas.
    let may_lead = (1..=3).contains(&first.len()) && first[0] != b'0';
    if !groups.clone().all(|group| may_lead && group.len() == 3) {
        return None;
    }
    let append = |number: u64, &digit: &u8| {
        number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    };
    first.iter().chain(groups.flatten()).try_fold(0, append)
}

/// Drops `.0` or `.00`, which pandas writes once a column has a gap. `.000` stays, since `7.000`
/// may mean seven thousand.
fn without_zero_decimals(cell: &[u8], may_have_commas: bool) -> &[u8] {
    match cell {
        [whole @ .., b'.', b'0'] | [whole @ .., b'.', b'0', b'0'] => whole,
        [whole @ .., b',', b'0'] | [whole @ .., b',', b'0', b'0'] if !may_have_commas => whole,
        _ => cell,
    }
}
