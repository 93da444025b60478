//! The shortener recipe of `docs/short-links.md`, on real Apache.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::support::{BINARY, Folder, is_root, skip};

const APACHE: &str = "/usr/sbin/apache2";

struct Apache {
    process: Child,
    port: u16,
}

impl Apache {
    fn start(folder: &Folder) -> Self {
        let (_, recipe) =
            include_str!("../../docs/short-links.md").split_once("```apache\n").unwrap();
        let root = folder.path("").display().to_string();
        let recipe = recipe
            .split_once("```")
            .unwrap()
            .0
            .replace("/usr/local/bin/", &root)
            .replace("/var/lib/pageid/", &root);
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let modules = ["mpm_event", "authz_core", "dir", "rewrite"].map(|name| {
            format!("LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n")
        });
        let config = format!(
            "ServerRoot {root}\nServerName localhost\nListen 127.0.0.1:{port}\nPidFile apache.pid\nErrorLog apache.log\n\
             DefaultRuntimeDir {root}\nUser www-data\nGroup www-data\nDocumentRoot {root}site\n{}<VirtualHost *>\n{recipe}</VirtualHost>\n",
            modules.concat()
        );
        fs::write(folder.path("apache.conf"), config).unwrap();
        let process = Command::new(APACHE)
            .arg("-DNO_DETACH")
            .arg("-f")
            .arg(folder.path("apache.conf"))
            .stdin(Stdio::null())
            .spawn()
            .unwrap();
        let apache = Self { process, port };
        let is_up = (0..600).any(|_| {
            thread::sleep(Duration::from_millis(50));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        assert!(is_up, "{:?}", fs::read_to_string(folder.path("apache.log")));
        apache
    }

    /// The status of the response, and where it redirects to.
    fn get(&self, path: &str) -> (u16, Option<String>) {
        let (mut stream, mut response) =
            (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        (
            response[9..12].parse().unwrap(),
            response.lines().find_map(|line| line.strip_prefix("Location: ")).map(String::from),
        )
    }
}

impl Drop for Apache {
    fn drop(&mut self) {
        // SIGTERM, so that it stops its children too.
        Command::new("bash").args(["-c", &format!("kill {}", self.process.id())]).status().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_recipe_makes_a_working_shortener() {
    if !Path::new(APACHE).exists() || !is_root() {
        return skip(
            "the Apache recipe needs Debian's apache2, and root to run `expand` as www-data",
        );
    }
    let folder = Folder::new();
    let shorten = |url: &str| {
        format!("/{}", folder.pageid(&["short", "--db", "links.db", url], "").ok().trim_end())
    };
    let first = shorten("example.com");
    folder.bash(&format!("cp '{BINARY}' . && chmod 755 . pageid && chmod 644 links.db")).ok();
    folder.bash("mkdir -p site/.well-known/acme-challenge; touch site/{index.html,robots.txt,other.txt,.well-known/acme-challenge/token}").ok();
    let apache = Apache::start(&folder);
    assert_eq!(apache.get(&first), (302, Some("http://example.com".into())));
    let owner = folder.bash(&format!(
        "stat -c %U /proc/$(pgrep -f '^{} expand')",
        folder.path("pageid").display()
    ));
    assert_eq!(owner.ok(), "www-data\n");

    // Each of these is added while Apache runs.
    let longest = format!("https://example.com/{}", "x".repeat(15_980));
    for url in [
        "https://example.com/a%2Fb/?q=1%2B1&r=%3F+$1#Top%20x",
        "https://example.com/a#x?y",
        "https://example.com/a?",
        &longest,
    ] {
        assert_eq!(apache.get(&format!("{}?from=visitor", shorten(url))), (302, Some(url.into())));
    }

    let location = "https://xn--bcher-kva.example/%C3%B1?q=a%20b";
    assert_eq!(
        apache.get(&shorten("https://bücher.example/ñ?q=a b")),
        (302, Some(location.into()))
    );

    folder.bash("pageid link add --db links.db summer-sale_2 https://example.com/sale").ok();
    for ending in ["", "/", ".", ")", ")."] {
        assert_eq!(
            apache.get(&format!("/summer-sale_2{ending}")).1.unwrap(),
            "https://example.com/sale"
        );
    }
    folder.bash("pageid link disable --db links.db summer-sale_2").says(0, "disabled");
    assert_eq!(apache.get("/summer-sale_2"), (404, None));

    let [one, other] = ["https://example.com/7612", "https://example.com/15041"];
    let (code, other_code) = (shorten(one), shorten(other));
    assert!(code != other_code && code.eq_ignore_ascii_case(&other_code));
    assert_eq!([apache.get(&code).1.unwrap(), apache.get(&other_code).1.unwrap()], [one, other]);

    for path in ["/unknown", "/a%0Ab", "/other.txt"] {
        assert_eq!(apache.get(path), (404, None));
    }
    for path in ["/", "/robots.txt", "/.well-known/acme-challenge/token"] {
        assert_eq!(apache.get(path), (200, None), "{path}");
    }
    assert_eq!(apache.get(&first).0, 302);
}
