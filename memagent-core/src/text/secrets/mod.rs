//! Masking credentials before anything is stored.

mod cards;
mod echoes;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

pub(crate) use self::echoes::Echoes;
use super::terms::is_unspaced;
use super::{Word, is_stop_word, words};

/// What stands in for a secret.
pub(crate) const MASK: &str = "[redacted]";

/// Secrets that their own shape gives away. Where there is a group, only that is masked.
const SHAPED: &str = r"(?x)
    -----BEGIN[A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*----- (?s:.*?) (?: -----END[A-Z\ ]*----- | \z )
  | (?-u:\b) (?:
        (?: sk|pk|rk ) [-_] (?: [A-Za-z]+ [-_] )* [A-Za-z]* [0-9A-Z] [A-Za-z0-9_-]{11,}
      | (?: gh[pousr]|github_pat|glpat|hf|npm|pypi|xox[a-z]|xapp|shpat|whsec|dop_v1|gsk ) [-_]
        [A-Za-z_-]* [0-9A-Z] [A-Za-z0-9_-]{11,}
      | (?: AKIA|ASIA ) [A-Z0-9]{12,}
      | AIza [A-Za-z0-9_-]{20,}
      | SG \. [A-Za-z0-9_-]{16,} \. [A-Za-z0-9_-]{16,}
      | eyJ [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]{4,} \. [A-Za-z0-9_-]*
      | (?: Bearer|Authorization:\ Basic ) \ + ( [A-Za-z._~+/-]* [0-9=] [A-Za-z0-9._~+/=-]{7,} )
      | hooks\.slack\.com/services/ ( [A-Za-z0-9/]+ )
    )
  | :// [^\s:/@]* : ( [^\s/]+ ) @";

/// The words that introduce a secret, and what may stand between them and it.
const LABELLED: &str = r#"(?xi)
    (?: ^ | [^a-z] )
    (?: (?<phrase> pass\ ?phrase | (?: seed|recovery|secret ) \ (?: phrase|words ) | mnemonic )
      | (?<word> pass\ ?word | passwd | pwd | pw | passwort | kennwort | contraseña | mot\ de\ passe
               | senha | wachtwoord | пароль | 密码 | パスワード | 비밀번호 )
      | (?<code> pin (?: \ (?: code|number ) )? | pass\ ?code | cv[vc] | otp | ssn | combination
               | social\ security\ number
               | (?: recovery|backup|security|verification|access|door|alarm|gate|unlock|safe|2fa
                   |mfa|auth|login|one-time|entry|garage|lock|vault|keypad ) \ codes? )
      | (?<key> (?: api|access|secret|private|license|licence|encryption|signing|ssh|recovery )
                [\ _-]? key | token | secret | credentials? | key | login )
    )
    (?<link> (?: \ (?: for|to|on|of|at|de|del|für ) (?: \ [\w'’.@-]+ ){1,4}? )??
             (?: ["']? \ * [:=：] \ * | ['’]s\ + | \ * [是为は은는] \ *
               | \ + (?: (?: is|was|are|es|est|ist|lautet|é|to|as ) :? \ +
                         (?: (?: now|still|just|actually|set\ to ) \ + )? )+ )
           | \ + )"#;

/// A label at the end of an identifier, as in `PGPASSWORD=` or `"clientSecret":`.
const SUFFIXED: &str = r#"(?xi)
    [a-z] (?: (?<word> password | passwd | _pass ) | (?<key> secret | token ) )
    (?<link> ["']? \ * [:=] \ * )"#;

/// A password that a command takes after a short flag.
const PASSED: &str = r#"(?x-u) \b (?:
      (?: mysql[a-z]* | mariadb[a-z-]* | 7z[a-z]? ) \ (?u:[^\n|;&]{0,120}?\ )? -p
    | (?: sshpass | mongo[a-z]* | (?: docker|podman|az|oc|helm\ registry ) \ login | mosquitto_[ps]ub | sqlcmd )
      \ (?u:[^\n|;&]{0,120}?\ )? -[pP] \ ?
    | redis-cli \ (?u:[^\n|;&]{0,120}?\ )? (?: -a | --pass ) \ +
    | (?: curl | wget | http ) \ (?u:[^\n|;&]{0,200}?\ )? (?: -u \ * | -a \ + | --(?: user|auth ) [\ =] ) ["']? [\w.@-]+ :
    ) (?u: " ([^"\n]+) " | ' ([^'\n]+) ' | ([^\s"'`-] [^\s"'`]*) )"#;

/// Passwords that stand beside a name, beside an earlier password or before their label. Each group
/// is one if it looks like one.
const BESIDE: &str = r"(?xi-u)
    \b (?: (?: credentials | creds | user[a-z]*/pass[a-z]* ) (?: \ is | \ are | : ) \ + [a-z]
         | (?: login (?: \ is | : ) | log\ ?in\ with ) \ + (?: (?-i: [a-z] ) | [\w.+-]+ @ ) )
      [\w.@+-]* \ ? [/:] \ ? ( [!-.0-~]+ ) (?: \s | $ )
  | \b (?: chang|updat|reset )[a-z]* (?: \ (?: my | our | the ) (?: \ [a-z]+ )? )? \ password
      \ from \  ( [!-~]+ ) \ to \  ( [!-~]+ )
  | \b password \ was \  [!-~]+ \  (?: but | and ) \ now \ it'?(?: s | \ is ) \  ( [!-~]+ )
  | ( [!-~]+ ) \ is \  (?: my | our | the ) (?: \ [a-z]+ )? \ password (?: $ | [\n.,!] )";

/// What stands where a secret will be put: a variable, a template's field or a row of stars.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^ (?: \$[{(] | \{\{ | \{ [A-Za-z_.]+ \} $ | \$ (?: [A-Z_]+ | [a-z_]+ ) $ | \$env:
        | % [A-Z_]+ % $ | < [A-Za-z_\ -]+ >? $ | \*{3,} $ )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Code that stands where a value could: a call, a lookup, a type, an attribute or a constant's name.
static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u) ^ (?: (?: await|new ) \  )? (?:
          [A-Za-z_]+ (?: (?: \.|::|-> ) [A-Za-z_][A-Za-z_0-9]* )*
          (?: !? \( (?: [)"'] | [A-Za-z_0-9.]+ [),=] ) | \[ ["'] | [\[<] [A-Za-z_]+ [\]>,] )
        | (?: &? (?: 'static\  )? (?i: str|string|bytes|int|bool|text|varchar|none|null|nil|true|false|undefined )
            | SecretStr[a-z]* | lambda | [a-z_]+ (?: \. [A-Za-z_]+ )* \. [A-Za-z_]* (?i: key|token|secret|pass|password|pwd )
            | [A-Za-z]+ (?: _ [A-Za-z]+ )* _ (?i: key|token|secret|password|env|var ) | password | token | secret )
          (?: $ | [\s,;)}|`] | \. (?: $ | \s ) ) )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// How many bytes after a label are read. Few, so that a text that is all labels stays quick.
const NEAR: usize = 256;
/// The same, once they have turned out to start a long secret.
const FAR: usize = 2_048;

/// The marks after a value that belong to its sentence.
const CLOSERS: [char; 5] = ['.', ',', ';', '?', ')'];

static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [SHAPED, LABELLED, SUFFIXED, PASSED, BESIDE, r"[0-9]+(?:[ -][0-9]+)*"]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

/// Replaces passwords, keys, tokens, PINs, recovery codes and card numbers with `[redacted]`.
///
/// A secret is recognised by its shape (a provider's prefix, a private key, credentials in a URL, a
/// card number that passes the Luhn check) or by the words that introduce it. Commit hashes, UUIDs,
/// order numbers and sentences that only talk about passwords stay as they are. It takes linear
/// time, and masking twice changes nothing.
///
/// # Example: only the secret goes
///
/// ```
/// # use memagent_core::mask_secrets;
/// assert_eq!(mask_secrets("My PIN is 4821."), "My PIN is [redacted].");
/// assert_eq!(mask_secrets("My password is too short."), "My password is too short.");
/// ```
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    redacted(text, find_secrets(text)).0
}

/// Returns where the secrets of a text are. They may overlap.
pub(crate) fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let [shaped, labelled, suffixed, passed, beside, digits] = &*PATTERNS;
    let innermost = |found: Captures| found.iter().flatten().last().map(|part| part.range());
    let by_shape = [shaped, passed].into_iter().flat_map(|pattern| pattern.captures_iter(text));
    let mut secrets: Vec<_> = by_shape.filter_map(innermost).collect();
    secrets.extend([labelled, suffixed].into_iter().flat_map(|labels| after_labels(text, labels)));
    secrets.extend(beside.captures_iter(text).flat_map(|found| passwords_among(&found)));
    secrets.extend(digits.find_iter(text).flat_map(|run| cards::find(text, run.range())));
    secrets.retain(|secret| {
        !text[secret.clone()].starts_with(MASK.trim_end_matches(']'))
            && !PLACEHOLDER.is_match(&text[secret.clone()])
    });
    secrets.extend(echoes::within(text, &secrets));
    secrets
}

/// Replaces some parts of a text with the mask, and counts the masks. Parts that overlap get one.
pub(crate) fn redact(text: &mut String, secrets: Vec<Range<usize>>) -> usize {
    let (masked, count) = redacted(text, secrets);
    if count > 0 {
        *text = masked.into_owned();
    }
    count
}

fn redacted(text: &str, mut secrets: Vec<Range<usize>>) -> (Cow<'_, str>, usize) {
    secrets.retain(|secret| !secret.is_empty() && text.get(secret.clone()).is_some());
    if secrets.is_empty() {
        return (Cow::Borrowed(text), 0);
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut done, mut count) = (String::with_capacity(text.len()), 0, 0);
    for secret in secrets {
        if secret.start >= done {
            masked.extend([&text[done..secret.start], MASK]);
            count += 1;
        }
        done = done.max(secret.end);
    }
    (Cow::Owned(masked + &text[done..]), count)
}

/// Returns the groups of a match that look like passwords.
fn passwords_among(found: &Captures) -> Vec<Range<usize>> {
    let password = |group: Match| {
        let value = group.as_str().trim_end_matches(CLOSERS);
        let is_amount = !value.starts_with(char::is_alphabetic) && !has_both_cases(value);
        let is_plain = !is_amount && !value.contains(['[', ':']);
        (is_plain && value.len() > 6 && is_like_a_password(value))
            .then(|| group.start()..group.start() + value.len())
    };
    found.iter().skip(1).flatten().filter_map(password).collect()
}

/// Returns the secrets that the matches of `labels` introduce.
fn after_labels(text: &str, labels: &Regex) -> Vec<Range<usize>> {
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(label) = labels.captures_at(text, from) {
        // In "login token", the space that ends one label also starts the next.
        from = text.floor_char_boundary(label.get_match().end() - 1);
        let Some(mut secret) = introduced(text, &label, NEAR) else { continue };
        if secret.len() > NEAR / 2 {
            secret = introduced(text, &label, FAR).unwrap_or(secret);
            // Of the labels inside it, only the last few can introduce something beyond it.
            from = from.max(text.floor_char_boundary(secret.end.saturating_sub(NEAR / 4)));
        }
        secrets.push(secret);
    }
    secrets
}

/// Returns the secret within `reach` bytes after a label, if what follows looks like one.
fn introduced(text: &str, label: &Captures, reach: usize) -> Option<Range<usize>> {
    let link = label.name("link")?;
    let start = link.end();
    let rest = &text[start..text.floor_char_boundary(start + reach)];
    let stated = !link.as_str().trim().is_empty();
    let is = |kind| label.name(kind).is_some();

    // A key that is called no more than that may be an item's, in a cache or a bucket.
    let is_bare_key = label.name("key").is_some_and(|it| it.as_str().eq_ignore_ascii_case("key"));
    let names_an_item = |value: &str| {
        let Some((kind, rest)) = value.split_once([':', '/']) else { return false };
        is_bare_key
            && kind.bytes().all(|byte| byte.is_ascii_lowercase())
            && rest.split([':', '/', '.']).all(|part| part.len() < 16 && !is_random(part))
    };

    if let Some(inside) = quotation(rest) {
        let quoted = &rest[inside.clone()];
        let is_odd = is_random(quoted) && !names_an_item(quoted);
        let secret = !quoted.is_empty() && (!is("key") && stated || is_odd);
        return secret.then_some(start + inside.start..start + inside.end);
    }

    if EXPRESSION.is_match(rest) && link.as_str().contains([':', '=']) {
        return None;
    }
    let ends = |c: char| c.is_whitespace() || "，。、".contains(c) || is_unspaced(c);
    let value = rest.split(ends).next()?.trim_end_matches(CLOSERS);
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let length = if is("code") {
        // "We pin 3.11.9" names a version.
        if value.contains('.') && !stated || value.starts_with(['v', '^', '~', '=', '>', '<']) {
            return None;
        }
        let group = |part: &&str| {
            part.contains(|c: char| c.is_ascii_digit())
                || part.len() > 3 && part.bytes().all(|c| c.is_ascii_uppercase() || c == b'-')
        };
        let groups = rest.split_inclusive(' ').take_while(|part| group(&part.trim_end()));
        let mut length = 0;
        for part in groups {
            length += part.split('\n').next()?.len();
            if part.contains(['\n', '.']) {
                break;
            }
        }
        let code = rest[..length].trim_end_matches([' ', '.', ',', ';', '?', ')', '!']);
        let is_a_cards =
            ["cv", "security"].iter().any(|it| label["code"].to_lowercase().starts_with(it));
        Some(code.len()).filter(|&length| length >= if stated || is_a_cards { 3 } else { 4 })?
    } else if is("key") {
        let assigned = link.as_str().contains('=') && value.len() >= 8;
        let plain_key = is_bare_key && !assigned && (value.len() < 16 || names_an_item(value));
        (!plain_key && (is_random(value) || assigned)).then_some(value.len())?
    } else {
        let odd = has_digit
            || value
                .trim_end_matches('!')
                .contains(|c: char| c.is_ascii_punctuation() && c != '\'')
            || value.chars().skip(1).any(char::is_uppercase);
        let clause = if stated {
            rest.split(['.', ',', ';', '\n', '?', '!']).next()?.trim_end()
        } else {
            ""
        };
        let wordy = stated && !describes(clause);
        match (wordy, odd) {
            (true, _) if is("phrase") => clause.len(),
            (_, true) if value.len() >= if stated { 3 } else { 6 } && (stated || has_digit) => {
                value.len()
            }
            (true, _) if clause.split(' ').count() <= 4 => clause.len(),
            (true, _) => value.len(),
            _ => return None,
        }
    };
    (length > 0).then_some(start..start + length)
}

/// Returns the inside of the quotation that a text starts with, which ends with its line at most.
fn quotation(text: &str) -> Option<Range<usize>> {
    let open = text.chars().next()?;
    let close = match open {
        '"' | '\'' | '`' => open,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let (start, mut escaped) = (open.len_utf8(), false);
    let length = text[start..].find(|c: char| {
        let ends = c == '\n' || c == close && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    })?;
    Some(start..start + length)
}

/// Tells whether the words after "my password is" talk about it rather than give it.
fn describes(clause: &str) -> bool {
    const QUALITIES: &str = "weak strong long short secure insecure safe easy simple old incorrect \
        invalid correct unique different same secret private empty blank mandatory optional wrong \
        right fine good bad ok okay hard terrible kept written broken stolen forgotten lost gone \
        hidden set sent due never always really way probably somewhere something";
    let words = words(&clause[..clause.floor_char_boundary(60)]);
    let passphrase = words.len() >= 4 && words.iter().all(|word| !is_stop_word(&word.form));
    !passphrase
        && words.first().is_none_or(|Word { form, .. }| {
            let is_participle = form.len() > 5 && (form.ends_with("ed") || form.ends_with("ing"));
            is_stop_word(form)
                || is_participle && form.bytes().all(|b| b.is_ascii_alphabetic())
                || QUALITIES.split(' ').any(|quality| quality == form)
        })
}

/// Tells whether a value has both capitals and small letters.
pub(crate) fn has_both_cases(value: &str) -> bool {
    value.contains(char::is_lowercase) && value.contains(char::is_uppercase)
}

/// Tells whether a value is one word with both a letter and a digit in it.
pub(crate) fn is_like_a_password(value: &str) -> bool {
    (6..=128).contains(&value.len())
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains(|c: char| c.is_whitespace() || is_unspaced(c))
}

/// Tells whether a value looks generated rather than written.
fn is_random(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    let mixed_case = has(char::is_lowercase) && value.chars().skip(1).any(char::is_uppercase);
    value.len() >= 8
        && !value.contains(' ')
        && !value.starts_with(['/', '~', '$', '.'])
        && (has(char::is_numeric) && has(char::is_alphabetic) || mixed_case && value.len() >= 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that just the parts between bars are masked, and that masking again changes nothing.
    fn assert_masked(case: &str) {
        let parts = case.split('|').zip([false, true].into_iter().cycle());
        let want: String = parts.map(|(it, is_secret)| if is_secret { MASK } else { it }).collect();
        assert_eq!(mask_secrets(&case.replace('|', "")), want);
        assert_eq!(mask_secrets(&want), want);
    }

    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        for case in [
            "I deploy on Tuesdays. My password is |plum-EXAMPLE-0000|.",
            "the wifi password for the office is |sunflower|, tell Ana",
            "I changed my password to |Tr0ub4dor&3| today",
            "password: \"|two words|\"",
            "log in with password |hunter22| please",
            "login token |abc123EXAMPLE456|",
            "DB_PASSWORD=|s3cr3t| npm start",
            "{\"api_key\": \"|a1b2c3d4e5f6|\"}",
            "my passphrase is |correct horse battery staple|.",
            "Mi contraseña es |gato1234|",
            "我的密码是|abc12345|。",
            "My bank PIN is |4821| and I like tea",
            "recovery codes: |1a2b-3c4d, 5e6f-7a8b|",
            "use |sk-proj-EXAMPLE0000EXAMPLE0000| for now",
            "|ghp_EXAMPLE0000EXAMPLE0000|",
            "id |AKIAEXAMPLE000000000|",
            "Authorization: Bearer |abc123.def456.ghi|",
            "postgres://app:|p@ss|@db.example/app",
            "|-----BEGIN RSA PRIVATE KEY-----\nEXAMPLE\n-----END RSA PRIVATE KEY-----| is it",
            "pay with |4111 1111 1111 1111| 12/29",
            "|378282246310005|",
            "the login is admin / |hunter22|, thanks",
            "creds: ana1@example.com / |s3cr3t!x|",
            "you can log in with jsmith/|Otter55x|",
            "|Otter55x| is my wifi password.",
            "|4ever2Gether| is my wifi password.",
            "creds: Ana / |9fXk2LmQz|",
            "the login is Ana@example.com / |Otter55x|",
            "APP_KEY=|base64:2flEXAMPLEfl+Fuz4Qp/A75G2RTi=|",
            "the bot key is |123456789:AAHdqTcvEXAMPLEfSeofSAs0K5PALDsaw|",
            "secret=|correcthorse| / build2024",
            "the key is |4f9a:22bc:91de:77aa:0c3e|",
            "KEY=|prod/swordfish|",
            "password: |ubuntu2204|\nimage: ubuntu2404",
            "visa1:|4111 1111 1111 1111| is my password.",
            "run mysql -h db -u root -p|hunter22| shop",
            "curl -s -u ana:|s3cr3t!| https://example.com",
            "sshpass -p '|two words|' ssh box",
            "redis-cli -h cache -a |opensesame| ping",
            "password=|pa(ss9!x|",
            "PGPASSWORD=|s3cr3tpw| psql",
            "dbPassword: \"|hunter22|\"",
            "\"clientSecret\": \"|a8F3kq92LmZx|\"",
            "password: \"|ab'cdEf123|\"",
            "password: “|ab\"cd’Ef123|”",
            r#"password: "|ab\"cdEf123|""#,
            "Please refund me on |4111 1111 1111 1111|",
            "My card: 12/27 |4111 1111 1111 1111|",
            "use 12/2027 |4111 1111 1111 1111|",
            &format!("token=|{}| and more", "a1".repeat(NEAR)),
            &format!("\"authToken\": \"|{}|\"", "a1".repeat(NEAR)),
            &format!("pw=|{}x|", "pw=".repeat(FAR)),
        ] {
            assert_masked(case);
        }
    }

    #[test]
    fn what_a_secret_gives_away_goes_with_it() {
        for case in [
            "my password is |hunter22|, sorry |hunter23|",
            "my password is |Tr0ub4dor|. no wait, |tr0ub4dro| not |Tr0ub4dor|.",
            "my password is |Otter55x|, no wait, it's |Heron12y|",
            "my password is |Otter55x|, sorry, I use Windows11",
            "I changed my password from |Otter55x| to |Heron12y|.",
            "I reset my password from |Otter55x| to |12Heronyz|",
            "updated password from |Otter55x| to |Heron12y|",
            "api_key=|live_8f3kQ92LmZx|, so send |live_8f3kQ92LmZx| along",
            "token=|auth_token_v2| is set, and auth_token_v2 is read later",
            "my password was |Otter55x| but now it's |Heron12y|",
            "POSTGRES_PASSWORD=|postgres1| and the image is postgres16",
            "postgres://myapp1:|myapp1|@db/myapp1",
            "connect(\"|s3cr3tpw|\") fails, but password=|s3cr3tpw| is right",
            "my password is |sunflower|, and I grow a sunflower",
            "my PIN is |2019|, the year after 2018",
            "my password is |hunter22|. I use python3.11 and hunter",
            "card |4111 1111 1111 1111| 12/29 |123|",
            "|4111111111111111|, exp 1/2029, |737|. Thanks",
            "card |4111 1111 1111 1111| exp 12/27 cvv |737|",
            "pay with |4111 1111 1111 1111| 12/29 100.50 in all",
            "card |4111 1111 1111 1111| exp 12/27, 250 dollars please",
            "I charged my card |4111 1111 1111 1111| 03/15/2024.",
        ] {
            assert_masked(case);
        }
    }

    #[test]
    fn lookalikes_are_untouched() {
        for text in [
            "The fix is in commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
            "Request 123e4567-e89b-12d3-a456-426614174000 failed.",
            "Order 4111111111111111 has shipped.",
            "Your reference is 4111111111111111, or ref. 4111111111111111.",
            "The subtoken abc123def456 is topsecret: yes.",
            "Call +44 20 7946 0958 or 2024-03-05 1030 1200.",
            "My password is stored in a password manager.",
            "I forgot my password and the password reset is broken.",
            "The password is too short, and my password is weak.",
            "I have a key to locker 214, and the key is under the mat.",
            "The secret is patience. The token is expired.",
            "I use sk-learn-contrib-packages at https://example.com:8080/a@b.",
            "We pin 3.11.9, and pin v2.4 for the worker.",
            "def login(name: str, password: str) -> Token:",
            "api_key = os.environ[\"KEY\"]; token = settings.API_TOKEN",
            "rows.sort(key=itemgetter(1)); names.sort(key=str.lower())",
            "postgres://app:${DB_PASSWORD}@db/app and PGPASSWORD=$DB_PASS psql",
            "password: Option<String>, secret: {{ vault_secret }}",
            "mysql -u root -p shop, then mkdir -p build and docker run -p 8080:80",
            "The cache key is user:4471:profile:v2, or key=\"cart:12:items\".",
            "The S3 key is uploads/2024/img01.png, and creds = self.credentials",
            "The ssh key is ed25519 / rsa4096, and Argon2id is the usual password hash.",
            "Copy the password from server01 to server02. argv[1] is the password.",
            "You can log in with Google/Office365",
            "The login is valid / 24hours",
            "The login is SSO / OAuth2, and the token is valid / expired.",
            "Pin the dependency to 1.2 and spin 2000 times.",
        ] {
            assert!(matches!(mask_secrets(text), Cow::Borrowed(_)), "{}", mask_secrets(text));
        }
    }
}
