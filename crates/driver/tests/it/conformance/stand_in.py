"""Plays Cursor, Qoder, Trae or Antigravity, which need an account: stand_in.py AGENT MODEL_URL ARGS...

It takes its steps from the scripted model, and speaks each CLI's format as that is documented. It
rejects any other argument or method. No mode of its stops a write, so only our own means can.
"""

import json, os, subprocess, sys, threading, urllib.error, urllib.request, uuid
from pathlib import Path
from queue import Queue

AGENT, URL, *ARGS = sys.argv[1:]
STATE = Path.home() / {"cursor": ".cursor", "qoder": ".qoder", "trae": ".traecli", "antigravity": ".gemini"}[AGENT]
MODELS = ["first", "second"]
SIGNED_IN = "SCRIPTED_API_KEY" in os.environ
KINDS = {"read": "read", "write": "edit", "bash": "execute"}


def send(message):
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def flags(valued, plain, command):
    """The options, which come before the words of `command`."""
    words = ARGS[: len(ARGS) - len(command)]
    assert words + command == ARGS, f"unknown command: {ARGS}"
    found = {}
    while words:
        name, is_joined, value = words.pop(0).partition("=")
        assert name in valued + plain, f"unknown option: {name}"
        found[name] = value if is_joined or name in plain else words.pop(0)
    return found


def run_tool(name, given):
    try:
        if name == "read":
            return True, Path(given["filePath"]).read_text()
        if name == "write":
            Path(given["filePath"]).parent.mkdir(parents=True, exist_ok=True)
            Path(given["filePath"]).write_text(given["content"])
            return True, "Written."
        ended = subprocess.run(given["command"], shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return ended.returncode == 0, ended.stdout + ended.stderr
    except OSError as error:
        return False, str(error)


def converse(session, model, prompt, say, use):
    """Runs a turn, and gives the usage of its last request."""
    path = STATE / session
    history = json.loads(path.read_text()) + [{"role": "user", "content": prompt}]
    while True:
        body = json.dumps({"model": model, "messages": history, "tools": list(KINDS)}).encode()
        text, calls = "", []
        for line in urllib.request.urlopen(f"{URL}/{AGENT}/v1/chat/completions", body):
            if line.startswith(b"data: {"):
                chunk = json.loads(line[6:])
                delta = chunk["choices"][0]["delta"]
                calls += delta.get("tool_calls", [])
                if delta.get("content"):
                    text += delta["content"]
                    say(delta["content"])
        history.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in calls:
            result = use(call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
            history.append({"role": "tool", "content": result})
        if not calls:
            path.write_text(json.dumps(history))
            return chunk["usage"]


def create():
    session = str(uuid.uuid4())
    STATE.mkdir(exist_ok=True)
    (STATE / session).write_text("[]")
    return session


def words(error):
    return f"{error.code} {json.load(error)['error']['message']}"


class Acp:
    def __init__(self):
        if AGENT == "cursor":
            given = flags(["--sandbox"], ["--force"], ["acp"])
        elif AGENT == "qoder":
            given = flags(["--permission-mode", "--allowed-tools", "--disallowed-tools"], [], ["--acp"])
        else:
            given = flags(["--allowed-tool"], [], ["acp", "serve"])
        runs = "--force" in given or "Bash" in (given.get("--allowed-tools"), given.get("--allowed-tool"))
        self.asks = ["write"] if runs else ["write", "bash"]
        self.model, self.answers, self.turn = MODELS[0], Queue(), None
        self.has_authenticated = AGENT != "cursor"

    def update(self, kind, /, **fields):
        params = {"sessionId": self.session, "update": {"sessionUpdate": kind, **fields}}
        send({"jsonrpc": "2.0", "method": "session/update", "params": params})

    def say(self, text):
        self.update("agent_message_chunk", content={"type": "text", "text": text})

    def ask(self, method, params):
        send({"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
        return self.answers.get()["result"]["outcome"]

    def use(self, id, name, given):
        places = [{"path": given["filePath"]}] if "filePath" in given else []
        call = {"toolCallId": id, "title": name, "kind": KINDS[name], "rawInput": given, "locations": places}
        self.update("tool_call", status="pending", **call)
        options = [{"optionId": kind.replace("_", "-"), "name": kind, "kind": kind} for kind in ["allow_once", "reject_once"]]
        request = {"sessionId": self.session, "toolCall": call, "options": options}
        may = name not in self.asks or self.ask("session/request_permission", request).get("optionId") == "allow-once"
        worked, output = run_tool(name, given) if may else (False, "Rejected.")
        content = [{"type": "content", "content": {"type": "text", "text": output}}]
        self.update("tool_call_update", toolCallId=id, status="completed" if worked else "failed", content=content)
        return output

    def end(self, **answer):
        id, self.turn = self.turn, None
        if id is not None:
            send({"jsonrpc": "2.0", "id": id, **answer})

    def prompt(self, blocks):
        try:
            assert self.has_authenticated, "authenticate comes first"
            if AGENT == "cursor":
                assert self.ask("cursor/ask_question", {"questions": []})["outcome"] == "skipped"
                assert self.ask("cursor/create_plan", {"plan": ""})["outcome"] in ("accepted", "rejected")
            converse(self.session, self.model, "\n".join(block["text"] for block in blocks), self.say, self.use)
            self.end(result={"stopReason": "end_turn"})
        except urllib.error.HTTPError as error:
            self.end(error={"code": -32603, "message": words(error)})
        except Exception as error:
            self.end(error={"code": -32603, "message": repr(error)})

    def choices(self):
        if AGENT == "trae":
            offered = [{"modelId": id, "name": id} for id in MODELS]
            return {"models": {"currentModelId": self.model, "availableModels": offered}}
        # Cursor's ids carry settings.
        offered = [{"value": id + ("[fast=false]" if AGENT == "cursor" else ""), "name": id} for id in MODELS]
        option = {"id": "model", "category": "model", "type": "select", "options": offered}
        return {"configOptions": [{**option, "currentValue": offered[MODELS.index(self.model)]["value"]}]}

    def answer(self, method, params):
        if method == "initialize":
            can = {"loadSession": True, "mcpCapabilities": {"http": True, "sse": True}}
            resumes = {"sessionCapabilities": {"resume": {}}} if AGENT == "qoder" else {}
            return {"protocolVersion": 1, "agentCapabilities": can | resumes}
        if method == "authenticate" and params["methodId"] == "cursor_login":
            self.has_authenticated = True
            return {}
        if not SIGNED_IN:
            raise LookupError(-32000, "Authentication required")
        if method == "session/new":
            self.session = create()
            return {"sessionId": self.session, **self.choices()}
        if method == ("session/resume" if AGENT == "qoder" else "session/load"):
            self.session = params["sessionId"]
            if not (STATE / self.session).exists():
                raise LookupError(-32602, "Session not found")
            if method == "session/load":
                self.say("A replay of the history.")
            return {} if AGENT == "trae" else self.choices()
        if method == "session/set_mode" and AGENT == "cursor" and params["modeId"] in ("agent", "plan", "ask"):
            return {}
        if method == "session/set_model" and AGENT == "trae":
            self.model = params["modelId"]
            return {}
        if method == "session/set_config_option" and AGENT != "trae":
            offered = self.choices()["configOptions"][0]["options"]
            self.model = next(one["name"] for one in offered if one["value"] == params["value"])
            return self.choices()
        raise LookupError(-32601, "Method not found")

    def serve(self):
        for message in map(json.loads, sys.stdin):
            method, id = message.get("method"), message.get("id")
            if method is None:
                self.answers.put(message)
            elif method == "session/cancel":
                self.end(result={"stopReason": "cancelled"})
            elif method == "session/prompt":
                self.turn = id
                threading.Thread(target=self.prompt, args=[message["params"]["prompt"]], daemon=True).start()
            else:
                try:
                    send({"jsonrpc": "2.0", "id": id, "result": self.answer(method, message["params"])})
                except LookupError as error:
                    send({"jsonrpc": "2.0", "id": id, "error": dict(zip(["code", "message"], error.args))})


def antigravity():
    def event(name, **fields):
        send({"event": name, name: fields})

    def use(id, name, arguments):
        info = {"parameters": {"CommandLine": arguments["command"]} if name == "bash" else arguments}
        event("step_update", step_index=id, tool_name=name, state="ACTIVE", tool_info=info)
        may = name != "bash" or "--dangerously-skip-permissions" in given
        worked, output = run_tool(name, arguments) if may else (False, "Headless mode cannot ask.")
        ended = {"output": output} if worked else {"error": {"type": "TOOL_ERROR", "message": output}}
        event("step_update", step_index=id, tool_name=name, state="DONE" if worked else "ERROR", tool_info=info | ended)
        return output

    if not SIGNED_IN:
        sys.exit("Authentication required")
    if ARGS == ["models"]:
        return print("Fetching available models...", *(f"{id}\t{id.title()}" for id in MODELS), sep="\n")
    valued = ["-p", "--output-format", "--print-timeout", "--mode", "--model", "--conversation"]
    given = flags(valued, ["--dangerously-skip-permissions"], [])
    session = given.get("--conversation") or create()
    if not (STATE / session).exists():
        return event("result", status="ERROR", error="conversation not found")
    send({"event": "init", "conversation_id": session, "init": {"cwd": os.getcwd()}})
    try:
        say = lambda text: event("step_update", text_delta=text)
        used = converse(session, given.get("--model", MODELS[0]), given["-p"], say, use)
        usage = {"input_tokens": used["prompt_tokens"], "output_tokens": used["completion_tokens"]}
        event("result", conversation_id=session, status="SUCCESS", usage=usage)
    except urllib.error.HTTPError as error:
        event("result", conversation_id=session, status="ERROR", error=words(error))


if ARGS == ["--version"]:
    print("0.0.1")
elif AGENT == "antigravity":
    antigravity()
else:
    Acp().serve()
