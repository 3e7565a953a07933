//! Which proxy a request goes through, by curl's rules. The HTTP libraries each have their own,
//! and one of them would send plain HTTP through `HTTPS_PROXY`.

use std::net::IpAddr;

use http::Uri;

use crate::Error;

/// The proxy for `url`. One that cannot be used is an error, since going around it would show the
/// request to a network that the user meant to avoid.
pub(super) fn proxy_for(
    url: &Uri,
    env: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>, Error> {
    let read = |names: [&'static str; 2]| names.into_iter().find_map(|it| Some((env(it)?, it)));
    let scheme = url.scheme_str().unwrap_or_default();
    let (names, usual_port) = match scheme {
        "https" => (["https_proxy", "HTTPS_PROXY"], 443),
        _ => (["http_proxy", "HTTP_PROXY"], 80),
    };
    let named = read(names).or_else(|| read(["all_proxy", "ALL_PROXY"]));
    let Some((proxy, variable)) = named else { return Ok(None) };

    let host = url.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let port = url.port_u16().unwrap_or(usual_port);
    let exempt = read(["no_proxy", "NO_PROXY"]).unwrap_or_default().0.to_ascii_lowercase();
    if is_local(&host) || exempt.split([',', ' ']).any(|entry| matches(entry, &host, port)) {
        return Ok(None);
    }
    match parse(&proxy) {
        Some(proxy) => Ok(Some(proxy)),
        // The value can hold a password.
        None => Err(Error::Config(format!(
            "{variable} is not the address of an HTTP or HTTPS proxy, so nothing was sent; \
             name such a proxy in {}_PROXY, or put `{host}` in NO_PROXY",
            scheme.to_ascii_uppercase()
        ))),
    }
}

fn parse(proxy: &str) -> Option<Uri> {
    let (scheme, rest) = proxy.split_once("://").unwrap_or(("http", proxy));
    let scheme = scheme.to_ascii_lowercase();
    let url: Uri = format!("{scheme}://{rest}").parse().ok()?;
    let has_bad_port =
        url.port_u16().is_none() && !url.authority()?.as_str().ends_with(url.host()?);
    (matches!(&*scheme, "http" | "https") && !has_bad_port).then_some(url)
}

fn is_local(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => is_within(host, "localhost"),
    }
}

/// Whether an entry of `NO_PROXY` covers this host and port.
fn matches(entry: &str, host: &str, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    let entry = entry.trim_suffix(&format!(":{port}"));
    let (name, prefix) = entry.split_once('/').unwrap_or((entry, ""));
    match (host.parse(), name.trim_matches(['[', ']']).parse()) {
        (Ok(address), Ok(network)) => is_in_network(address, network, prefix.parse().ok()),
        (Ok(_), Err(_)) => false,
        (Err(_), _) => is_within(host, name.trim_start_matches(['*', '.'])),
    }
}

fn is_in_network(address: IpAddr, network: IpAddr, prefix: Option<u32>) -> bool {
    let (same_bits, width) = match (address, network) {
        (IpAddr::V4(a), IpAddr::V4(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (IpAddr::V6(a), IpAddr::V6(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    same_bits >= prefix.unwrap_or(width).min(width)
}

fn is_within(host: &str, domain: &str) -> bool {
    let subdomain = host.strip_suffix(domain).filter(|_| !domain.is_empty());
    subdomain.is_some_and(|it| it.is_empty() || it.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>, Error> {
        let env = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        Ok(proxy_for(&url.parse().unwrap(), env)?.map(|proxy| proxy.to_string()))
    }

    #[test]
    fn no_proxy_exempts_what_it_covers() {
        let cases = [
            ("https://api.example.com", "example.com", true),
            ("https://api.example.com", "other.org, .EXAMPLE.com", true),
            ("https://api.example.com", "*.example.com", true),
            ("https://api.example.com", "ample.com", false),
            ("https://api.example.com", "*", true),
            ("https://api.example.com", "", false),
            ("https://example.com", "example.com:443", true),
            ("http://example.com", "example.com:80", true),
            ("http://example.com", "example.com:443", false),
            ("http://example.com:8080", "example.com:8080", true),
            ("http://192.0.2.9", "192.0.2.0/24", true),
            ("http://192.0.2.9", "192.0.2.0/29", false),
            ("http://192.0.2.9", "192.0.2.9", true),
            ("http://192.0.2.9", "2.9", false),
            ("http://192.0.2.9", "::/0", false),
            ("http://[2001:db8::1]", "2001:db8::/32", true),
            ("http://[2001:db8::1]:81", "[2001:db8::1]:81", true),
            ("http://localhost", "", true),
            ("http://[::1]", "", true),
        ];
        for (url, no_proxy, is_exempt) in cases {
            let found = proxy(url, &[("ALL_PROXY", "p:1"), ("NO_PROXY", no_proxy)]).unwrap();
            assert_eq!(found.is_none(), is_exempt, "{url} and {no_proxy}");
        }
    }

    #[test]
    fn the_variable_of_the_scheme_wins_and_no_other_scheme_counts() {
        let variables = [("https_proxy", "HTTP://a:1"), ("ALL_PROXY", "b:2")];
        assert_eq!(proxy("https://x.org", &variables), Ok(Some("http://a:1/".to_owned())));
        assert_eq!(proxy("http://x.org", &variables), Ok(Some("http://b:2/".to_owned())));
        assert_eq!(proxy("http://x.org", &variables[..1]), Ok(None));
    }
}
