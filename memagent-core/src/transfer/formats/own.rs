//! memagent's own export: a header, one line for each memory, and a count.

use serde::Serialize;
use serde_json::{Value, json};

use crate::store::Entry;
use crate::transfer::fields::{Cause, Fields};
use crate::transfer::outlet::{Outlet, ParsedRecord};
use crate::transfer::{Holder, Restored};
use crate::{Error, Result, limits, parse_time};

const VERSION: u32 = 2;
const TIMES: [&str; 7] =
    ["created_at", "updated_at", "last_said_at", "expires_at", "at", "valid_from", "valid_to"];

/// The first line, which says whether a whole account follows, or which scope does.
pub(crate) fn header(is_account: bool, scope: Option<&str>) -> String {
    #[derive(Serialize)]
    struct ExportHeader<'s> {
        format: &'static str,
        version: u32,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        account: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        scope: Option<&'s str>,
    }
    line(&ExportHeader { format: "memagent", version: VERSION, account: is_account, scope })
}

/// Each line names its own holder, so that no lost line can hand a memory to somebody else.
pub(crate) fn memory(mut entry: Entry, holder: &Holder) -> String {
    #[derive(Serialize)]
    struct ExportLine<'h> {
        #[serde(skip_serializing_if = "Option::is_none")]
        end_user: Option<&'h str>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        shared: bool,
        #[serde(flatten)]
        entry: Entry,
    }
    // Imports are taken back in the store where they were made.
    entry.versions.iter_mut().for_each(|held| held.version.import = None);
    let end_user = if let Holder::EndUser(id) = holder { Some(id.as_str()) } else { None };
    line(&ExportLine { end_user, shared: *holder == Holder::Shared, entry })
}

/// The last line, without which a file is known to be cut short.
pub(crate) fn footer(memories: usize) -> String {
    line(&json!({ "format": "memagent", "total": memories }))
}

fn line(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("records have only string keys") + "\n"
}

/// Follows an export from its header to its footer.
#[derive(Default)]
pub(super) struct OwnExport {
    /// How many records have come since the header, until the footer does.
    records: Option<usize>,
    scope: Option<String>,
}

impl OwnExport {
    pub(super) fn claims(fields: &Fields<'_>) -> bool {
        (fields.has("versions") && fields.has("kind"))
            || fields.label(&["format"]).as_deref() == Some("memagent")
    }

    /// Counts a record of the file, readable or not.
    pub(super) fn count(&mut self) {
        self.records.iter_mut().for_each(|records| *records += 1);
    }

    pub(super) fn read(
        &mut self,
        fields: &Fields<'_>,
        place: &str,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        let names_others = fields.first(&["end_user"]).is_some() || fields.is_set("shared");
        if (names_others || fields.is_set("account")) && !out.is_for_account() {
            return Err(Error::invalid(
                "this is the export of a whole account, with its end users; \
                 import it as one, with --account or account=true",
            ));
        }
        if fields.has("versions") {
            return out.put(place, self.memory(fields));
        }
        if fields.has("total") {
            let found = self.records.take().map(|with_footer| with_footer - 1);
            let total = fields.label(&["total"]).and_then(|total| total.parse::<f64>().ok());
            return match found.zip(total) {
                Some((found, total)) if (found as f64) < total => {
                    let cause = format!(
                        "the export had {total} memories and only {found} are here, \
                         so lines are missing from its middle"
                    );
                    out.put(place, Err(cause))
                }
                _ => Ok(()),
            };
        }
        let is_known =
            |version: String| (1..=VERSION).any(|it| version.parse() == Ok(f64::from(it)));
        if !fields.label(&["version"]).is_none_or(is_known) {
            return Err(Error::invalid(format!(
                "this export has a format version after {VERSION}; import it with a newer memagent"
            )));
        }
        self.finish(place, out)?;
        *self = Self { records: Some(0), scope: fields.label(&["scope"]) };
        Ok(())
    }

    pub(super) fn finish(&self, place: &str, out: &mut Outlet<'_>) -> Result<()> {
        let cause = "the export's last line is missing, so it was cut short";
        self.records.map_or(Ok(()), |_| out.put(place, Err(cause.into())))
    }

    fn memory(&self, fields: &Fields<'_>) -> Result<ParsedRecord, Cause> {
        let holder = match fields.get("end_user", "text")? {
            Some(id) => Holder::EndUser(id),
            None if fields.is_set("shared") => Holder::Shared,
            None => Holder::Caller,
        };
        let restored = Restored { entry: entry(fields)?, exported_from: self.scope.clone() };
        Ok(ParsedRecord::Entry(holder, restored.into()))
    }
}

fn entry(fields: &Fields<'_>) -> Result<Entry, Cause> {
    if fields.json.len() > limits::REQUEST_BYTES {
        return Err("the memory and its history are larger than the limit of 8 MiB".into());
    }
    let mut record: Value = serde_json::from_str(fields.json).map_err(|error| error.to_string())?;
    respell_times(&mut record)?;
    let versions = record.get_mut("versions").and_then(Value::as_array_mut);
    versions.into_iter().flatten().try_for_each(respell_times)?;
    serde_path_to_error::deserialize(record).map_err(|error| match error.inner().to_string() {
        // Any other message of the parser may quote the record.
        missing if missing.starts_with("missing field") => missing,
        _ => format!("{} has the wrong form", error.path()),
    })
}

/// Lets a file that went through another tool spell its times another way.
fn respell_times(record: &mut Value) -> Result<(), Cause> {
    for name in TIMES {
        let Some(value) = record.get_mut(name).filter(|value| !value.is_null()) else { continue };
        let time = parse_time(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        *value = json!(time.map_err(|error| format!("{name}: {error}"))?);
    }
    Ok(())
}
