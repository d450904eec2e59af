//! Sorting, shuffling and statistics.

use super::super::convert::parse_float;
use super::super::operators::order_of_texts;
use super::super::value::{List, Type, Value};
use super::{Arguments, Outcome, Pure, from_end, ok};
use rand::seq::SliceRandom;
use std::cmp::Ordering;

/// Up to this many strides are sorted by exchange, as in OpenSimulator, which decides the order of
/// equal keys. That takes quadratic time, so beyond it equal keys keep their order.
const MAX_EXCHANGED: usize = 256;

pub fn find(name: &str) -> Option<Pure> {
    Some(match name {
        "llListSort" | "osListSortInPlace" => |a| sort(a, 0),
        "llListSortStrided" => |a| key_place(a).map_or(ok(List::default()), |key| sort(a, key)),
        "osListSortInPlaceStrided" => {
            |a| key_place(a).map_or(ok(a.value(0).clone()), |key| sort(a, key))
        }
        "llListRandomize" => |a| {
            let Some(mut strides) = strides(a) else { return ok(a.value(0).clone()) };
            strides.shuffle(&mut a.random());
            ok(strides.concat())
        },
        "llListStatistics" => statistics,
        _ => return None,
    })
}

/// `None` unless the list is made of whole ones.
fn strides<'a>(a: &Arguments<'a>) -> Option<Vec<&'a [Value]>> {
    let (list, stride) = (a.list(0), a.integer(1).max(1) as usize);
    list.len().is_multiple_of(stride).then(|| list.chunks(stride).collect())
}

fn key_place(a: &Arguments) -> Option<usize> {
    let stride = a.integer(1).max(1) as usize;
    usize::try_from(from_end(a.integer(2), stride)).ok().filter(|place| *place < stride)
}

fn order(left: &Value, right: &Value) -> Ordering {
    // Adding zero makes the two zeros one.
    let by = |left: f64, right: f64| (left + 0.0).total_cmp(&(right + 0.0));
    match (left, right) {
        (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
        (Value::Float(a), Value::Float(b)) => by(*a, *b),
        (Value::String(a), Value::String(b)) => order_of_texts(a, b),
        (Value::Vector(a), Value::Vector(b)) => by(a.length_squared(), b.length_squared()),
        _ => Ordering::Equal,
    }
}

/// Each type is sorted among the places that it holds.
fn sort(a: &Arguments, key: usize) -> Outcome {
    let Some(mut strides) = strides(a) else { return ok(a.value(0).clone()) };
    let is_ascending = a.integer(a.len() - 1) == 1;
    let compare = |left: &&[Value], right: &&[Value]| {
        if is_ascending { order(&left[key], &right[key]) } else { order(&right[key], &left[key]) }
    };
    let exchanges = strides.len() <= MAX_EXCHANGED && a.integer(1) > 1;
    let rounds = if exchanges { strides.len() / 2 } else { strides.len().max(1).ilog2() as usize };
    a.charge(rounds * strides.iter().map(|stride| 4 + stride[key].bytes() / 8).sum::<usize>())?;
    for kind in Type::ALL {
        let places: Vec<_> =
            (0..strides.len()).filter(|place| strides[*place][key].kind() == kind).collect();
        let mut sorted: Vec<_> = places.iter().map(|place| strides[*place]).collect();
        if exchanges {
            for first in 0..sorted.len() {
                for later in first + 1..sorted.len() {
                    if compare(&sorted[first], &sorted[later]).is_gt() {
                        sorted.swap(first, later);
                    }
                }
            }
        } else {
            sorted.sort_by(compare);
        }
        places.into_iter().zip(sorted).for_each(|(place, stride)| strides[place] = stride);
    }
    ok(strides.concat())
}

/// Over whatever reads as a number once it is text, which leaves a float six decimals.
fn statistics(a: &Arguments) -> Outcome {
    let mut numbers: Vec<_> =
        a.printed_list(1).iter().filter_map(|item| parse_float(&item.to_string())).collect();
    let count = numbers.len() as f64;
    let total = |term: fn(f64) -> f64| numbers.iter().fold(0.0, |sum, number| sum + term(*number));
    let (sum, squares) = (total(|number| number), total(|number| number * number));
    let least = numbers.iter().copied().fold(f64::INFINITY, f64::min);
    let most = numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    ok(match a.integer(0) {
        0 | 4 if numbers.is_empty() => 0.0,
        0 => most - least,
        1 => least,
        2 => most,
        3 => sum / count,
        4 => {
            numbers.sort_by(f64::total_cmp);
            numbers[(numbers.len() - 1) / 2].midpoint(numbers[numbers.len() / 2])
        }
        5 => ((squares - count * (sum / count).powi(2)) / (count - 1.0)).sqrt(),
        6 => sum,
        7 => squares,
        8 => count,
        9 => (numbers.iter().product::<f64>().ln() / count).exp(),
        100 => count / total(f64::recip),
        _ => 0.0,
    })
}
