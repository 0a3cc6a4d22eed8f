//! Conditions on metadata.

use std::cmp::Ordering;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::named;
use crate::{Error, Metadata, Result, limits};

/// A condition on the top-level keys of metadata, written as JSON.
///
/// Each key maps to a value that it must equal, or to operators that must all hold: `eq`, `ne`,
/// `in`, `nin`, `gt`, `gte`, `lt`, `lte`, `contains` and `icontains`. `AND`, `OR` and `NOT` take
/// lists of conditions, and `NOT` holds if none of its own does. A missing key meets only `ne` and
/// `nin`. Numbers are ordered among numbers, and strings among strings by their bytes. `contains`
/// finds an item of a list or a part of a string, and `icontains` ignores case.
///
/// # Example: tagged, and urgent enough
///
/// ```
/// # use memagent_core::{Condition, serde_json::json};
/// let wanted = Condition::parse(&json!({"tags": {"contains": "home"}, "priority": {"gte": 2}}))?;
/// assert!(wanted.matches(json!({"tags": ["home"], "priority": 3}).as_object().unwrap()));
/// # Ok::<(), memagent_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition(Predicate);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Predicate {
    Joined(Joint, Vec<Predicate>),
    Compared(String, Operator, Value),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Joint {
    And,
    Or,
    Not,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operator {
    Eq,
    Ne,
    In,
    Nin,
    Gt,
    Gte,
    Lt,
    Lte,
    Contains,
    Icontains,
}

named!(Joint, "a joint", { And => "AND", Or => "OR", Not => "NOT" });
named!(Operator, "an operator", {
    Eq => "eq", Ne => "ne", In => "in", Nin => "nin", Gt => "gt", Gte => "gte", Lt => "lt",
    Lte => "lte", Contains => "contains", Icontains => "icontains",
});

impl Condition {
    /// Reads a condition.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for an unknown operator, an operand of the wrong type, an empty list or
    /// object, or one past the [limits](crate::limits).
    pub fn parse(json: &Value) -> Result<Self> {
        let located = |error: Error| Error::invalid(format!("where: {error}"));
        json.as_object().map_or(Ok(()), limits::check_metadata).map_err(located)?;
        Predicate::parse(json, 0, &mut 0).map(Self).map_err(located)
    }

    /// Tells whether `metadata` meets it.
    pub fn matches(&self, metadata: &Metadata) -> bool {
        self.0.matches(metadata)
    }

    /// Writes it so that each object has one key: a joint with its list, or a key of the metadata
    /// with one operator. [`parse`](Self::parse) reads that back.
    pub fn to_json(&self) -> Value {
        self.0.to_json(false)
    }

    /// Writes it for a store to evaluate: `["AND", [clause, …]]`, likewise for `OR` and `NOT`, or
    /// `["gte", "priority", 2]`.
    pub fn to_tree(&self) -> Value {
        self.0.to_json(true)
    }
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(output)
    }
}

impl Predicate {
    fn parse(json: &Value, depth: usize, comparisons: &mut usize) -> Result<Self> {
        let fields = json.as_object().filter(|fields| !fields.is_empty());
        let fields =
            fields.ok_or_else(|| Error::invalid("a condition must be an object with a key"))?;
        let mut all = Vec::new();
        for (key, value) in fields {
            match (key.parse::<Joint>(), value) {
                (Ok(_), _) if depth >= limits::CONDITION_DEPTH => {
                    let limit = limits::CONDITION_DEPTH;
                    return Err(Error::invalid(format!("it is nested deeper than {limit} levels")));
                }
                (Ok(joint), Value::Array(items)) if !items.is_empty() => {
                    let items = items.iter().map(|item| Self::parse(item, depth + 1, comparisons));
                    all.push(Self::Joined(joint, items.collect::<Result<_>>()?));
                }
                (Ok(joint), _) => {
                    return Err(Error::invalid(format!("{joint} takes a list of conditions")));
                }
                (_, Value::Object(operators)) if operators.is_empty() => {
                    return Err(Error::invalid(format!("{key:?} has no operator")));
                }
                (_, Value::Object(operators)) => {
                    for (name, operand) in operators {
                        all.push(Self::compared(key, name, operand, comparisons)?);
                    }
                }
                (_, operand) => all.push(Self::compared(key, "eq", operand, comparisons)?),
            }
        }
        Ok(if all.len() == 1 { all.remove(0) } else { Self::Joined(Joint::And, all) })
    }

    fn compared(key: &str, name: &str, operand: &Value, comparisons: &mut usize) -> Result<Self> {
        *comparisons += 1;
        if *comparisons > limits::COMPARISONS {
            let limit = limits::COMPARISONS;
            return Err(Error::invalid(format!("it has more than {limit} comparisons")));
        }
        let unknown = |error| Error::invalid(format!("{name:?} is unknown; {error}"));
        let operator = name.parse().map_err(unknown)?;
        let wanted = match (operator, operand) {
            (Operator::In | Operator::Nin, list) if !list.is_array() => "a list",
            (Operator::Icontains, text) if !text.is_string() => "a string",
            (Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte, bound)
                if !bound.is_number() && !bound.is_string() =>
            {
                "a number or a string"
            }
            _ => return Ok(Self::Compared(key.to_owned(), operator, operand.clone())),
        };
        Err(Error::invalid(format!("{operator} takes {wanted}")))
    }

    fn matches(&self, metadata: &Metadata) -> bool {
        let holds = |clause: &Self| clause.matches(metadata);
        match self {
            Self::Joined(Joint::And, all) => all.iter().all(holds),
            Self::Joined(Joint::Or, all) => all.iter().any(holds),
            Self::Joined(Joint::Not, all) => !all.iter().any(holds),
            Self::Compared(key, operator, operand) => match metadata.get(key) {
                Some(value) => operator.holds(value, operand),
                None => matches!(operator, Operator::Ne | Operator::Nin),
            },
        }
    }

    fn to_json(&self, as_tree: bool) -> Value {
        match self {
            Self::Joined(joint, all) => {
                let all: Value = all.iter().map(|clause| clause.to_json(as_tree)).collect();
                if as_tree { json!([joint.as_str(), all]) } else { json!({ joint.as_str(): all }) }
            }
            Self::Compared(key, operator, operand) if as_tree => {
                json!([operator.as_str(), key, operand])
            }
            Self::Compared(key, operator, operand) => {
                json!({ key: { operator.as_str(): operand } })
            }
        }
    }
}

impl Operator {
    fn holds(self, value: &Value, operand: &Value) -> bool {
        let is_in = |list: &Value, item| {
            list.as_array().is_some_and(|all| all.iter().any(|it| same(it, item)))
        };
        // Letter by letter, as Postgres does it, so that a sigma matches wherever it stands.
        let fold = |c: char| c.to_lowercase().map(|c| if c == 'ς' { 'σ' } else { c });
        let lower = |text: &Value| Some(text.as_str()?.chars().flat_map(fold).collect::<String>());
        match (self, value) {
            (Self::Eq, _) => same(value, operand),
            (Self::Ne, _) => !same(value, operand),
            (Self::In, _) => is_in(operand, value),
            (Self::Nin, _) => !is_in(operand, value),
            (Self::Gt, _) => order(value, operand).is_some_and(Ordering::is_gt),
            (Self::Gte, _) => order(value, operand).is_some_and(Ordering::is_ge),
            (Self::Lt, _) => order(value, operand).is_some_and(Ordering::is_lt),
            (Self::Lte, _) => order(value, operand).is_some_and(Ordering::is_le),
            (Self::Contains, Value::String(text)) => {
                operand.as_str().is_some_and(|it| text.contains(it))
            }
            (Self::Contains, list) => is_in(list, operand),
            (Self::Icontains, Value::Array(items)) => {
                items.iter().any(|it| lower(it) == lower(operand))
            }
            (Self::Icontains, text) => {
                lower(text).zip(lower(operand)).is_some_and(|(text, part)| text.contains(&part))
            }
        }
    }
}

/// Compares as JSON does, to which `1` and `1.0` are one number.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b || order(a, b) == Some(Ordering::Equal),
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        // Large ids differ by less than a float can tell.
        (Value::Number(a), Value::Number(b)) => match a.as_i128().zip(b.as_i128()) {
            Some((a, b)) => Some(a.cmp(&b)),
            None => a.as_f64()?.partial_cmp(&b.as_f64()?),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_compare_within_a_type_and_survive_being_written() {
        let metadata = json!({ "tags": ["Home", 3], "priority": 2, "title": "Renew Passport" });
        for (condition, want) in [
            (json!({ "priority": 2.0, "tags": { "contains": 3 } }), true),
            (json!({ "priority": { "gt": 1, "lt": 2 } }), false),
            (json!({ "priority": { "gte": "1" } }), false),
            (
                json!({ "title": { "icontains": "passport" }, "tags": { "icontains": "home" } }),
                true,
            ),
            (json!({ "title": { "contains": "passport" } }), false),
            (json!({ "missing": { "ne": 1, "nin": [null] } }), true),
            (json!({ "NOT": [{ "priority": { "in": [2, 3] } }, { "missing": 1 }] }), false),
            (json!({ "OR": [{ "missing": 1 }, { "title": { "lte": "S" } }] }), true),
        ] {
            let parsed = Condition::parse(&condition).unwrap();
            assert_eq!(parsed.matches(metadata.as_object().unwrap()), want, "{condition}");
            assert_eq!(Condition::parse(&parsed.to_json()).unwrap(), parsed);
        }
    }

    #[test]
    fn what_could_match_by_accident_is_refused() {
        let deep = (0..9).fold(json!({ "a": 1 }), |inner, _| json!({ "NOT": [inner] }));
        let wide = json!({ "OR": vec![json!({ "a": 1 }); 101] });
        let wrong =
            [json!({ "a": { "about": 1 } }), json!({ "a": { "in": 1 } }), json!({ "a": {} })];
        for json in
            [json!({}), json!([]), json!({ "AND": [] }), deep, wide].into_iter().chain(wrong)
        {
            assert!(Condition::parse(&json).unwrap_err().to_string().starts_with("where: "));
        }
    }
}
