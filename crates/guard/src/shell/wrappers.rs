//! Programs that run another command: where that command starts in their arguments, and where it runs.

use super::{Input, Shell, size};
use crate::{
    holes::{OUTPUT, SOME_HOME},
    options::{Options, among},
    syntax::assignment,
};

/// A wrapper's options that take a value, and how many operands come before its command.
fn plain(program: &str) -> Option<(&'static str, usize)> {
    Some(match program {
        "sudo" | "doas" | "pkexec" | "run0" => (
            "-u -g -h -p -C -D -R -r -t -T -U --user --group --host --prompt --chdir --role --type",
            0,
        ),
        "env" => ("-u -C -S -P -a --unset --chdir --split-string --argv0", 0),
        "command" | "builtin" | "nohup" | "setsid" | "busybox" | "toybox" | "unbuffer"
        | "chronic" | "noglob" | "nocorrect" | "fakeroot" | "eatmydata" | "valgrind" => ("", 0),
        "exec" => ("-a", 0),
        "nice" | "ionice" => ("-n -c --adjustment --class --classdata", 0),
        "time" => ("-f -o --format --output", 0),
        "timeout" | "gtimeout" => ("-s -k --signal --kill-after", 1),
        "stdbuf" => ("-i -o -e --input --output --error", 0),
        "caffeinate" => ("-t -w", 0),
        "strace" | "ltrace" => ("-e -o -p -s -u -E -P", 0),
        "nsenter" | "unshare" => ("-t -S -G --target", 0),
        "systemd-run" => ("-u -p -E --unit --property --uid --setenv", 0),
        "sshpass" => ("-p -f -d -P", 0),
        "npx" | "bunx" => ("-p --package", 0),
        "xvfb-run" => ("-n -s -e -f", 0),
        "taskset" | "chrt" | "chroot" | "gosu" | "su-exec" => ("--userspec --groups", 1),
        "flock" => ("-w -E --timeout", 1),
        "watch" => ("-n --interval", 0),
        _ => return None,
    })
}

const SSH: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
const CONTAINER: &str = "-e -u -w -v -p -f -H -l -m -h --env --env-file --user --workdir --volume \
    --publish --name --network --net --mount --entrypoint --platform --label --memory --cpus --file \
    --project-name --profile --context --host --hostname --add-host --cap-add --device --gpus --index";
const XARGS: &str = "-a -d -E -I -J -L -n -P -s -j --arg-file --delimiter --max-args --max-procs \
    --max-chars --jobs";

impl Shell {
    /// `None` if the program is no wrapper, or is given no command.
    pub(super) fn wrapped(
        &mut self,
        program: &str,
        words: &[String],
        input: Input,
    ) -> Option<String> {
        match program {
            "xargs" | "parallel" => self.xargs(words, program == "parallel", input),
            "ssh" => {
                let after_host = Options::leading(words, SSH).1.get(1..)?;
                let text = Options::leading(after_host, SSH).1.join(" ");
                let words = ["sh".into(), if text.is_empty() { "-s" } else { "-c" }.into(), text];
                self.elsewhere(SOME_HOME, &words, input)
            }
            "su" | "runuser" | "script" | "sg" | "nix-shell" => {
                let options = Options::read(words, "-c -s -u -g --command --run --shell --user");
                match options.value("-c --command --run") {
                    Some(text) => Some(self.child(text, &[], input)),
                    None if options.has("-u --user") => {
                        self.inner(Options::leading(words, "-u -g --user").1, input)
                    }
                    None => self.inner(&["sh".into()], input).filter(|_| !input.text.is_empty()),
                }
            }
            "at" | "batch" if !input.text.is_empty() => self.inner(&["sh".into()], input),
            "tmux" if words.first()?.starts_with("new") => {
                let command = Options::leading(&words[1..], "-s -n -c -t -x -y -e").1;
                self.inner(&["eval".into(), command.join(" ")], Input::default())
            }
            "docker" | "podman" | "nerdctl" | "docker-compose" | "podman-compose" => {
                let (mut verb, mut rest) = Options::leading(words, CONTAINER).1.split_first()?;
                if among(verb, "compose container") {
                    (verb, rest) = Options::leading(rest, CONTAINER).1.split_first()?;
                }
                let (options, rest) = Options::leading(rest, CONTAINER);
                let entry = options
                    .values("--entrypoint")
                    .filter(|_| options.has_long(|it| it == "entrypoint"));
                let words: Vec<_> =
                    entry.map(String::from).chain(rest.get(1..)?.iter().cloned()).collect();
                let folder = options.value("-w --workdir").unwrap_or_default();
                among(verb, "exec run").then(|| self.elsewhere(folder, &words, input))?
            }
            "kubectl" | "oc" => {
                const VALUED: &str = "-n -c --namespace --container --context --kubeconfig --image";
                let (verb, rest) = Options::leading(words, VALUED).1.split_first()?;
                let command =
                    Options::leading(Options::leading(rest, VALUED).1.get(1..)?, VALUED).1;
                among(verb, "exec run debug").then(|| self.elsewhere("", command, input))?
            }
            "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "pnpm" | "npm" | "yarn" | "conda" => {
                let (verb, rest) = words.split_first()?;
                let runs = verb == "exec" || (verb == "run" && !among(program, "npm pnpm yarn"));
                let rest = Options::leading(
                    rest,
                    "-n -p --with --python --name --project --extra --group",
                )
                .1;
                runs.then(|| self.inner(rest, input))?
            }
            _ => self.prefixed(program, words, input),
        }
    }

    fn prefixed(&mut self, program: &str, words: &[String], input: Input) -> Option<String> {
        let (valued, operands) = plain(program)?;
        let (options, rest) = Options::leading(words, valued);
        let mut rest = rest.get(operands..)?;
        let mut folder = None;
        match program {
            "command" if options.has("-v -V") => return None,
            "command" | "builtin" if !rest.is_empty() => {
                return Some(self.deeper(|shell| shell.launch(rest, input)));
            }
            "sudo" if options.has("-l --list") => return None,
            "sudo" | "doas" if rest.is_empty() && options.has("-s -i --shell --login") => {
                return self.inner(&["sh".into()], input);
            }
            "sudo" if options.has("-s -i") && rest.len() == 1 => {
                return Some(self.child(&rest[0], &[], input));
            }
            "watch" if !options.has("-x --exec") => {
                return Some(self.child(&rest.join(" "), &[], input));
            }
            "flock" if rest.first().is_some_and(|word| among(word, "-c --command")) => {
                return Some(self.child(rest.get(1)?, &[], input));
            }
            "env" if let Some(text) = options.value("-S --split-string") => {
                return Some(self.child(&format!("env {text} \"$@\""), rest, input));
            }
            "env" => folder = options.value("-C --chdir"),
            "sudo" => folder = options.value("-D --chdir"),
            _ => {}
        }
        let settings =
            rest.iter().take_while(|word| among(word, "- --") || assignment(word).is_some());
        let settings = rest.split_off(..settings.count())?;
        (!rest.is_empty()).then(|| {
            self.subshell(|shell| {
                for (name, _, value) in settings.iter().filter_map(|word| assignment(word)) {
                    shell.set(name, value.into());
                }
                folder.into_iter().for_each(|folder| shell.enter(folder));
                shell.launch(rest, input)
            })
        })
    }

    pub(super) fn inner(&mut self, words: &[String], input: Input) -> Option<String> {
        (!words.is_empty()).then(|| self.subshell(|shell| shell.launch(words, input)))
    }

    /// Follows a command on another machine or in a container.
    fn elsewhere(&mut self, folder: &str, words: &[String], input: Input) -> Option<String> {
        (!words.is_empty()).then(|| {
            self.subshell(|shell| {
                shell.scope = Default::default();
                shell.enter(&format!("/{OUTPUT}/{OUTPUT}"));
                shell.enter(folder);
                shell.launch(words, input)
            })
        })
    }

    fn xargs(&mut self, words: &[String], is_parallel: bool, input: Input) -> Option<String> {
        let (options, rest) = Options::leading(words, XARGS);
        let (command, given) =
            rest.split_at(rest.iter().position(|it| it == ":::").unwrap_or(rest.len()));
        command.first()?;
        let has_default = is_parallel || options.has("-i --replace");
        let mark = options.value("-I -J --replace").or(has_default.then_some("{}"));
        let mark =
            mark.filter(|mark| !mark.is_empty() && command.iter().any(|it| it.contains(mark)));
        self.spend(input.text.len());
        let gaps = match mark {
            _ if options.has("-0 --null") && input.text.contains('\0') => "\0",
            None if !options.has("-0 -d --null --delimiter") => "\n ",
            _ => "\n\0",
        };
        let is_gap = |letter| gaps.contains(letter);
        let items = input.text.split(is_gap).map(|item| item.trim_matches(['"', '\'']));
        let mut items: Vec<_> = items.filter(|item| !item.is_empty()).map(String::from).collect();
        items.extend(given.iter().skip(1).cloned());
        if items.is_empty() {
            items.push(OUTPUT.into());
        }
        let run = |shell: &mut Self, words: Vec<String>| match is_parallel {
            true => shell.child(&words.join(" "), &[], Input::default()),
            false => shell.inner(&words, Input::default()).unwrap_or_default(),
        };
        let Some(mark) = mark else { return Some(run(self, [command, &items].concat())) };
        let mut output = String::new();
        for item in &items {
            if let Some(words) = self.fill(command, mark, item) {
                output += &run(self, words);
            }
        }
        Some(output)
    }

    /// The words with `item` in place of each `mark`.
    pub(super) fn fill(&mut self, words: &[String], mark: &str, item: &str) -> Option<Vec<String>> {
        self.spend(size(words)).then_some(())?;
        let marks: usize = words.iter().map(|word| word.matches(mark).count()).sum();
        self.spend(marks * item.len())
            .then(|| words.iter().map(|it| it.replace(mark, item)).collect())
    }
}
