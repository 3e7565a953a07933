//! The errors that servers report, in each of their dialects.

use std::time::{Duration, SystemTime};

use http::HeaderMap;
use http::response::Parts;
use serde_json::Value;

use super::format::filled;
use crate::{BackendError, BackendErrorKind as Kind};

fn kind_of(status: u16) -> Kind {
    match status {
        401 | 403 => Kind::Unauthorized(status),
        429 => Kind::RateLimited,
        status => Kind::Status(status),
    }
}

/// The error of a response whose status is not success.
pub(super) fn of_status(head: &Parts, body: &[u8]) -> BackendError {
    let (status, reason) =
        (head.status.as_u16(), head.status.canonical_reason().unwrap_or_default());
    let json = serde_json::from_slice(body).unwrap_or(Value::Null);
    let mut error =
        described(kind_of(status), &json, || String::from_utf8_lossy(body).into_owned());
    error.message = match error.details.words.trim() {
        "" => format!("{status} {reason}").trim_end().to_owned(),
        words => format!("{}: {words}", format!("{status} {reason}").trim_end()),
    };
    error
}

/// Adds whether and when the server wants the request again.
pub(super) fn add_retry_hints(error: &mut BackendError, headers: &HeaderMap) {
    error.retry_after = retry_after(headers).or(error.retry_after);
    error.details.should_retry = header(headers, "x-should-retry").and_then(|it| it.parse().ok());
}

/// Fails for JSON that reports an error, as some servers send with status 200.
pub(super) fn check(json: &Value) -> Result<(), BackendError> {
    let Some(report) = report(json) else { return Ok(()) };
    let kind = codes(report).find_map(status_of).map_or(Kind::Reported, kind_of);
    Err(described(kind, report, || json.to_string()))
}

/// The part of `json` that reports an error, if any does.
fn report(json: &Value) -> Option<&Value> {
    let fields = json.as_object()?;
    for (key, value) in fields {
        let is_error = match &**key {
            "error" | "error_message" | "error_msg" => is_set(value),
            "detail" => fields.len() == 1 && is_set(value),
            "type" | "object" => value == "error" || value == "response.error",
            "code" | "status" | "status_code" | "statusCode" => status_of(value).is_some(),
            // Cloudflare and GraphQL, MiniMax, and Bedrock.
            "errors" if is_set(&value[0]) => return Some(&value[0]),
            "base_resp" if is_set(&value["status_code"]) => return Some(value),
            _ if key.ends_with("Exception") && is_set(value) => return Some(value),
            _ => false,
        };
        if is_error {
            return Some(json);
        }
    }
    None
}

/// Servers that always send a field for errors leave it at its zero value.
fn is_set(json: &Value) -> bool {
    match json {
        Value::Null => false,
        Value::Bool(is_set) => *is_set,
        Value::Number(number) => number.as_u64() != Some(0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => items.iter().any(is_set),
        Value::Object(fields) => fields.values().any(is_set),
    }
}

/// Gemini puts its error in an array.
fn unwrapped(json: &Value) -> &Value {
    json.get(0).unwrap_or(json)
}

/// The object that describes the error.
fn inner(json: &Value) -> &Value {
    if json["error"].is_object() { &json["error"] } else { json }
}

fn codes(json: &Value) -> impl Iterator<Item = &Value> {
    let error = inner(json);
    let keys = ["code", "status", "status_code", "statusCode", "type", "error_code"];
    keys.into_iter().map(|key| &error[key]).chain([&error["details"]["error_code"]])
}

/// The status that a server would have sent, had it known in time.
fn status_of(code: &Value) -> Option<u16> {
    let number = code.as_u64().or_else(|| code.as_str()?.parse().ok());
    if let Some(status @ 400..600) = number {
        return u16::try_from(status).ok();
    }
    Some(match &*code.as_str()?.to_ascii_lowercase() {
        "invalid_request_error" => 400,
        "authentication_error" | "invalid_api_key" => 401,
        "billing_error" => 402,
        "permission_error" => 403,
        "rate_limit_error" | "rate_limit_exceeded" | "resource_exhausted" | "too_many_requests" => {
            429
        }
        "api_error" | "internal_error" | "internal_server_error" | "server_error" => 500,
        "server_is_overloaded"
        | "service_unavailable"
        | "service_unavailable_error"
        | "unavailable"
        | "unavailable_error" => 503,
        "timeout_error" => 504,
        "overloaded" | "overloaded_error" => 529,
        _ => return None,
    })
}

/// Whether a code says that the account cannot pay.
fn is_quota(code: &Value) -> bool {
    const PARTS: [&str; 9] = [
        "billing_hard_limit",
        "billing_not_active",
        "budget_exceeded",
        "credit_balance",
        "exceeded_current_quota",
        "insufficient_balance",
        "insufficient_credit",
        "insufficient_quota",
        "spend_limit",
    ];
    code.as_str().is_some_and(|code| has_any(code, &PARTS))
}

/// The same for services that have no code for it. Gemini's "exceeded your current quota" is not
/// here, as it says that of a rate limit too.
fn tells_of_quota(words: &str) -> bool {
    const PHRASES: [&str; 3] =
        ["budget has been exceeded", "credit balance is too low", "specified api usage limits"];
    has_any(words, &PHRASES)
}

fn has_any(text: &str, parts: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    parts.iter().any(|part| text.contains(part))
}

fn described(kind: Kind, json: &Value, whole: impl FnOnce() -> String) -> BackendError {
    let json = unwrapped(json);
    let cause = cause(inner(json));
    let mut words = words(json).unwrap_or_else(whole);
    let cause_words =
        cause.as_ref().map(|cause| self::words(cause).unwrap_or_else(|| cause.to_string()));
    if let Some(more) = cause_words.filter(|more| !words.contains(more)) {
        words = format!("{words}: {more}");
    }
    let kind = match kind {
        _ if codes(json).chain(cause.iter().flat_map(codes)).any(is_quota) => Kind::QuotaExceeded,
        _ if tells_of_quota(&words) => Kind::QuotaExceeded,
        Kind::Status(402) if has_any(&words, &["insufficient"]) => Kind::QuotaExceeded,
        // Gemini refuses a key with this status.
        Kind::Status(400) if has_any(&words, &["api key not valid", "pass a valid api key"]) => {
            Kind::Unauthorized(400)
        }
        kind => kind,
    };
    let mut error = BackendError::new(kind, &words);
    error.retry_after = retry_delay(inner(json));
    let parameter = [json].into_iter().chain(&cause).find_map(|it| filled(&inner(it)["param"]));
    (error.details.parameter, error.details.words) = (parameter.map(str::to_owned), words);
    error
}

/// What the service behind a gateway said. OpenRouter gives its JSON as a string.
fn cause(error: &Value) -> Option<Value> {
    let places =
        [&error["metadata"]["raw"], &error["cause"], &error["innererror"], &error["detail"]];
    let cause = places.into_iter().find(|place| place.is_object() || filled(place).is_some())?;
    let parsed = cause.as_str().and_then(|text| serde_json::from_str(text).ok());
    Some(unwrapped(parsed.as_ref().unwrap_or(cause)).clone())
}

/// The words of an error, wherever this server puts them.
fn words(json: &Value) -> Option<String> {
    let error = inner(json);
    let places = [&error["message"], &json["message"], &json["error"], &json["detail"], json];
    if let Some(words) = places.into_iter().find_map(filled) {
        return Some(words.to_owned());
    }
    // Servers on pydantic list each field that is wrong, beside a copy of the request.
    let fields = json["detail"].as_array().or(json["message"]["detail"].as_array())?;
    let describe = |field: &Value| {
        let name =
            field["loc"].as_array().and_then(|path| path.iter().rev().find_map(Value::as_str));
        format!("`{}`: {}", name.unwrap_or_default(), field["msg"].as_str().unwrap_or_default())
    };
    Some(fields.iter().map(describe).collect::<Vec<_>>().join("; "))
}

pub(super) fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// Gemini asks for its wait in the body.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|it| it["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// The wait that a response asks for.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    };
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(date)
}
