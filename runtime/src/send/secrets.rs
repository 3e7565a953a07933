//! Keeps keys out of messages, even when a server echoes them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The texts that must not be shown, longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// A shorter header value, such as `1` or `eu`, guards nothing and is found in every sentence.
    const SHORTEST_VALUE: usize = 4;

    pub fn in_query(url: &http::Uri) -> Self {
        let mut secrets = Self::default();
        let pairs = url.query().unwrap_or_default().split('&');
        pairs
            .filter_map(|pair| pair.split_once('='))
            .for_each(|(_, value)| secrets.add_header(value));
        secrets
    }

    pub fn add_key(&mut self, key: &str) {
        let quoted = serde_json::Value::from(key).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let in_url = utf8_percent_encode(key, IN_URL).to_string();
        self.0.extend([key.to_owned(), in_json.to_owned(), in_json.replace('/', "\\/"), in_url]);
        self.0.retain(|secret| !secret.is_empty());
        self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    /// Also what follows a scheme such as `Bearer`, which a server can echo alone.
    pub fn add_header(&mut self, value: &str) {
        let value = value.trim();
        for secret in [value, value.rsplit(' ').next().unwrap_or(value)] {
            if secret.len() >= Self::SHORTEST_VALUE {
                self.add_key(secret);
            }
        }
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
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
