// The twin of echo.pir.
const net = require("node:net");

let left = Number(process.argv[2]);
const server = net.createServer({ noDelay: true }, (connection) => {
  connection.on("data", (bytes) => connection.write(bytes));
  if (--left === 0) server.close();
});
server.listen(0, "127.0.0.1", 4096, () => console.log(server.address().port));
