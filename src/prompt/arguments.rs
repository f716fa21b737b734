//! Shortens a call's arguments. Providers parse them, so they stay a JSON object; and a model imitates its earlier
//! calls, so they keep their keys and short values wherever there is room.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, value::RawValue};

use crate::{
    condense::{self, Request, SMALLEST_BUDGET, TooSmall},
    text::Tokens,
};

/// A value nested deeper, or a list or object with more items, is condensed as one text.
const MAX_DEPTH: usize = 6;
const FEW_ITEMS: usize = 8;
const FEW_KEYS: usize = 100;
/// What one value may take of the budget at first, and what each further try leaves of that.
const FIRST_PERCENT: u32 = 85;
const STEP_PERCENT: u32 = 70;

pub fn shorten(arguments: &str, request: Request) -> Result<String, TooSmall> {
    let fits = |json: &String| request.encoding.fits(json, request.budget);
    if let Some(fields) = fields(arguments) {
        // What one value may take. It shrinks until all of them fit together.
        let smaller =
            |&each: &Tokens| (each > SMALLEST_BUDGET).then(|| each.percent(STEP_PERCENT).max(SMALLEST_BUDGET));
        for budget in std::iter::successors(Some(request.budget.percent(FIRST_PERCENT).max(SMALLEST_BUDGET)), smaller) {
            let json = object(&fields, &Request { budget, ..request }, 0)?;
            if fits(&json) {
                return Ok(json);
            }
        }
    }
    as_one_text(arguments, request)
}

/// In the order written, and with each value as it was written, so that no number is rounded.
fn fields(json: &str) -> Option<Vec<(String, &RawValue)>> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json).ok()?;
    (fields.len() <= FEW_KEYS).then(|| fields.into_iter().sorted_by_key(|(_, value)| value.get().as_ptr()).collect())
}

fn object(fields: &[(String, &RawValue)], each: &Request, depth: usize) -> Result<String, TooSmall> {
    let field = |(key, raw): &(String, &RawValue)| {
        Ok(format!("{}:{}", Value::from(&**key), value(raw.get(), each, depth + 1)?))
    };
    Ok(format!("{{{}}}", fields.iter().map(field).collect::<Result<Vec<_>, _>>()?.join(",")))
}

fn value(json: &str, each: &Request, depth: usize) -> Result<String, TooSmall> {
    let condensed = |text: &str| Ok(Value::from(condense::condense(text, each)?).to_string());
    if each.encoding.fits(json, each.budget) {
        Ok(json.into())
    } else if let Ok(text) = serde_json::from_str::<String>(json) {
        condensed(&text)
    } else if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
        let items = if items.len() <= FEW_ITEMS && depth < MAX_DEPTH {
            items.iter().map(|item| value(item.get(), each, depth + 1)).try_collect()?
        } else {
            vec![condensed(json)?]
        };
        Ok(format!("[{}]", items.join(",")))
    } else {
        fields(json)
            .filter(|_| depth < MAX_DEPTH)
            .map_or_else(|| condensed(json), |fields| object(&fields, each, depth))
    }
}

/// For arguments that are no object, or whose keys alone are too many.
fn as_one_text(arguments: &str, mut request: Request) -> Result<String, TooSmall> {
    let cap = request.budget;
    loop {
        let json = serde_json::json!({ "condensed": condense::condense(arguments, &request)? }).to_string();
        let size = request.encoding.count(&json);
        if size <= cap {
            return Ok(json);
        }
        // Escapes have made it longer. Each try gives up that excess, within bounds that keep the tries few.
        request.budget -= (size - cap).min(request.budget.percent(25)).max(request.budget.percent(5)).max(Tokens(1));
    }
}
