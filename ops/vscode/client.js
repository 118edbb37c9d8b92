// Runs `askgrc assist`, which alone decides what is allowed and what is sent.
const { execFile } = require("node:child_process");

/** Resolves to the command's JSON object, or to `{error}`. It never rejects. */
function assist({ command, server, folder, token, signal }, options, input = "") {
  const env = token === undefined ? process.env : { ...process.env, ASKGRC_ASSIST_TOKEN: token };
  const argv = ["assist", "--json", `--server=${server}`, ...options];
  return new Promise((resolve) => {
    const done = (failure, stdout, stderr) => {
      try {
        resolve(JSON.parse(stdout));
      } catch {
        resolve({ error: explain(command, failure, stderr) });
      }
    };
    const child = execFile(command, argv, { cwd: folder, env, signal, maxBuffer: 2 ** 26 }, done);
    // The command reads no more than it may send, and then closes the pipe.
    child.stdin?.on("error", () => {}).end(input);
  }).catch((failure) => ({ error: explain(command, failure, "") }));
}

function explain(command, failure, stderr) {
  if (failure?.code === "ENOENT") return `"${command}" was not found. Install askgrc, or set askgrc.command.`;
  return stderr.trim().split("\n").at(-1) || `"${command}" failed (${failure?.code ?? "no output"}).`;
}

/** `file` is `{path, text, limit}`, with the text as the editor has it. */
function ask(connection, question, file) {
  const attachment = file ? [`--file=${file.path}`, "--stdin", `--context-limit=${file.limit}`] : [];
  return assist(connection, [...attachment, "--", question], file?.text);
}

function readPolicy(connection) {
  return assist(connection, ["--show-policy"]);
}

/** For the timer: nobody is at work behind that read, so it is made in nobody's name. */
function readPolicyAnonymously(connection) {
  return assist({ ...connection, token: "" }, ["--show-policy", "--anonymous"]);
}

module.exports = { ask, readPolicy, readPolicyAnonymously };
