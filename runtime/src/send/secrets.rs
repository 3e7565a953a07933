//! Keeps keys out of messages, even when a server echoes them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The texts that must not be shown, longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// A shorter value, such as `x` or `eu`, guards nothing and is found in every sentence.
    const SHORTEST: usize = 4;
    /// From this length, a secret does not stand within another word by chance.
    const DISTINCT: usize = 8;

    pub fn in_query(url: &http::Uri) -> Self {
        let mut secrets = Self::default();
        let pairs = url.query().unwrap_or_default().split('&');
        pairs
            .filter_map(|pair| pair.split_once('='))
            .for_each(|(_, value)| secrets.add_header(value));
        secrets
    }

    pub fn add_key(&mut self, key: &str) {
        if key.len() < Self::SHORTEST {
            return;
        }
        let quoted = serde_json::Value::from(key).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let in_url = utf8_percent_encode(key, IN_URL).to_string();
        self.0.extend([key.to_owned(), in_json.to_owned(), in_json.replace('/', "\\/"), in_url]);
        self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    /// Also what follows a scheme such as `Bearer`, which a server can echo alone.
    pub fn add_header(&mut self, value: &str) {
        let value = value.trim();
        self.add_key(value);
        self.add_key(value.rsplit(' ').next().unwrap_or(value));
    }

    pub fn hide(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            let mut hidden = String::with_capacity(text.len());
            let mut rest = &*text;
            while let Some((before, after)) = rest.split_once(secret) {
                hidden += before;
                let is_in_word = hidden.ends_with(char::is_alphanumeric)
                    || after.starts_with(char::is_alphanumeric);
                hidden +=
                    if is_in_word && secret.len() < Self::DISTINCT { secret } else { "[hidden]" };
                rest = after;
            }
            text = hidden + rest;
        }
        text
    }

    /// Whether the name that a server gives its model repeats a secret. That name is a result, so
    /// a dummy key such as `ollama`, or a header with a part of the `requested` name, must not count.
    pub fn are_in_model(&self, reported: &str, requested: &str) -> bool {
        let is_real = |secret: &str| {
            let is_word = secret.len() < 20 && !secret.contains(|c: char| c.is_ascii_digit());
            secret.len() >= Self::DISTINCT && !is_word && !requested.contains(secret)
        };
        self.0.iter().any(|secret| is_real(secret) && reported.contains(secret))
    }

    /// Words from outside, fit for a message: without secrets, on one line, and cut short.
    pub fn quote(&self, text: &str) -> String {
        const MOST_CHARACTERS: usize = 500;
        let hidden = self.hide(text);
        let words = hidden
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty());
        let mut line = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
        let kept: String = line.by_ref().take(MOST_CHARACTERS).collect();
        if line.next().is_some() { kept + "…" } else { kept }
    }
}
