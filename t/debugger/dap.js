// `corella debug --dap` as an editor meets it. The argument is the executable.
'use strict';
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const test = require('node:test');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const threadId = 1;
const file = (name) => path.join(__dirname, name);

// The client's own way to start an adapter passes only one argument.
function session(name, body) {
  test(name, async (context) => {
    const adapter = spawn(process.argv[2], ['debug', '--dap'], { stdio: ['pipe', 'pipe', 'inherit'] });
    context.after(() => adapter.kill());
    const client = new DebugClient('', '', 'corella');
    client.defaultTimeout = 30000;
    client.connect(adapter.stdout, adapter.stdin);
    await body(client);
    const [[status]] = await Promise.all([once(adapter, 'exit'), client.disconnectRequest()]);
    assert.equal(status, 0);
  });
}

// Launches a program, and configures it when the adapter is ready for that.
async function launch(client, settings, configure = async () => {}) {
  await Promise.all([client.waitForEvent('initialized'), client.launch(settings)]);
  await configure();
  await client.configurationDoneRequest();
}

async function stopsAt(client, action, reason, name, line) {
  const stopped = client.assertStoppedLocation(reason, { path: file(name), line });
  return (await Promise.all([stopped, action]))[0].body.stackFrames;
}

async function variables(client, { variablesReference }) {
  const { body } = await client.variablesRequest({ variablesReference });
  return Object.fromEntries(body.variables.map((variable) => [variable.name, variable]));
}

session('a program runs to its end', async (client) => {
  const [, exited] = await Promise.all([
    client.assertOutput('stdout', '42\n'),
    client.waitForEvent('exited'),
    client.waitForEvent('terminated'),
    launch(client, { program: 'double.pir', cwd: __dirname }),
  ]);
  assert.equal(exited.body.exitCode, 0);
});

session('breakpoints, steps and variables', async (client) => {
  const configure = async () => {
    const breakpoints = [{ line: 11, condition: 'count == 2' }, { line: 500 }];
    const { body } = await client.setBreakpointsRequest({ source: { path: file('shop.pir') }, breakpoints });
    assert.deepEqual(body.breakpoints.map((it) => [it.verified, it.line]), [[true, 12], [false, undefined]]);
  };
  await stopsAt(client, launch(client, { program: file('shop.pir') }, configure), 'breakpoint', 'shop.pir', 12);
  const frames = await stopsAt(client, client.stepInRequest({ threadId }), 'step', 'shop.pir', 28);
  assert.deepEqual(frames.map((frame) => frame.name), ['make_item', 'main']);

  const scopes = async (frame) => (await client.scopesRequest({ frameId: frame.id })).body.scopes;
  const basket = await variables(client, (await variables(client, (await scopes(frames[1]))[0])).basket);
  assert.equal((await variables(client, basket['[0]'])).price.value, 'Integer 1');
  const { variablesReference } = (await scopes(frames[0]))[0];
  await client.setVariableRequest({ variablesReference, name: 'price', value: '10' });
  const evaluate = (expression, context) => client.evaluateRequest({ expression, context, frameId: frames[0].id });
  await evaluate('inc price', 'repl');
  assert.equal((await evaluate('price * 2', 'watch')).body.result, '22');
  await assert.rejects(evaluate('refuse()', 'hover'), /no variable/);

  await stopsAt(client, client.stepOutRequest({ threadId }), 'step', 'shop.pir', 13);
  await stopsAt(client, client.nextRequest({ threadId }), 'step', 'shop.pir', 14);
  const printed = client.assertOutput('stdout', '15\n');
  await stopsAt(client, client.continueRequest({ threadId }), 'exception', 'shop.pir', 49);
  await printed;
});

session('a breakpoint in annotated source', async (client) => {
  await client.hitBreakpoint({ program: file('double.pir') }, { path: file('double.toy'), line: 2 });
});

session('a failed assertion', async (client) => {
  const configure = () => client.setExceptionBreakpointsRequest({ filters: ['failure'] });
  await stopsAt(client, launch(client, { program: file('failing.pir') }, configure), 'exception', 'failing.pir', 7);
});

session('a running loop is paused, and takes a breakpoint', async (client) => {
  await Promise.all([client.assertOutput('stdout', 'spinning\n'), launch(client, { program: file('spin.pir') })]);
  await stopsAt(client, client.pauseRequest({ threadId }), 'pause', 'spin.pir');
  await client.continueRequest({ threadId });
  const set = client.setBreakpointsRequest({ source: { path: file('spin.pir') }, breakpoints: [{ line: 5 }] });
  await stopsAt(client, set, 'breakpoint', 'spin.pir', 5);
});

session('a program that is not there', async (client) => {
  await assert.rejects(client.launch({ program: 'missing.pir' }), /Cannot read 'missing.pir'/);
});
