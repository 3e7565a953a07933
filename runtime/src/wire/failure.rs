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
    error.retry_after = retry_after(&head.headers);
    error.details.should_retry =
        header(&head.headers, "x-should-retry").and_then(|it| it.parse().ok());
    error
}

/// Fails for JSON that reports an error, as some servers send with status 200.
pub(super) fn check(json: &Value) -> Result<(), BackendError> {
    let json = unwrapped(json);
    let has_error = match &json["error"] {
        Value::Null | Value::Bool(false) => json["type"] == "error" || json["object"] == "error",
        Value::String(text) => !text.is_empty(),
        Value::Object(fields) => fields.values().any(|value| !value.is_null()),
        _ => true,
    };
    if !has_error {
        return Ok(());
    }
    let kind = codes(json).find_map(status_of).map_or(Kind::Reported, kind_of);
    Err(described(kind, json, || json.to_string()))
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
    let codes = [&error["code"], &error["status"], &error["type"]];
    codes.into_iter().chain([&error["error_code"], &error["details"]["error_code"]])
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
    code.as_str().is_some_and(|code| PARTS.iter().any(|part| code.contains(part)))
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
        // Gemini refuses a key with this status.
        Kind::Status(400)
            if ["API key not valid", "pass a valid API key"]
                .iter()
                .any(|it| words.contains(it)) =>
        {
            Kind::Unauthorized(400)
        }
        kind => kind,
    };
    let mut error = BackendError::new(kind, &words);
    let parameter = [json].into_iter().chain(&cause).find_map(|it| filled(&inner(it)["param"]));
    (error.details.parameter, error.details.words) = (parameter.map(str::to_owned), words);
    error
}

/// What the service behind a gateway said. OpenRouter gives its JSON as a string.
fn cause(error: &Value) -> Option<Value> {
    let places = [&error["metadata"]["raw"], &error["cause"], &error["innererror"]];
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
