PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE klaim_store (format integer NOT NULL, id TEXT NOT NULL);
INSERT INTO klaim_store VALUES(1,'b58d8d96-05e1-4c41-8e63-dc1ee8295140');
CREATE TABLE klaim_space (name TEXT PRIMARY KEY);
INSERT INTO klaim_space VALUES('far');
CREATE TABLE klaim_text (
  program TEXT NOT NULL, id TEXT NOT NULL, source BLOB NOT NULL, PRIMARY KEY (program, id));
INSERT INTO klaim_text VALUES('spawn','741c1f5445350c35',X'6e65776c6f632861203a2073716c292e206e65776c6f6328666172203a2073716c292e0a696e2821782940612e0a6f757428226669727374222c207829406661722e0a6576616c286f757428226368696c64222c2078294066617229406661722e206f757428226c617374222c207829406661720a');
CREATE TABLE klaim_plan (
  program TEXT NOT NULL, id TEXT NOT NULL, saved bigint NOT NULL, json TEXT NOT NULL,
  PRIMARY KEY (program, id));
INSERT INTO klaim_plan VALUES('spawn','672cb3e3d158c9cf',2,replace('["plan","spawn",1]\n["text","741c1f5445350c35"]\n["site","default","/tmp/format-1/main.db","c154cc1b-4d44-4614-a616-f1e73a5a2e78"]\n["site","far","/tmp/format-1/far.db","b58d8d96-05e1-4c41-8e63-dc1ee8295140"]\n["locality","a","default"]\n["locality","far","far"]\n["flow","5dcda52572a2","TRIGGER",null]\n["stage","1a32bf37fb2f","default","EXACTLY_ONCE",false,null]\n["action",36,2,"in(!x)@a"]\n["stage","3480e672d3a7","far","AT_LEAST_ONCE",false,null]\n["action",46,3,"out(\"first\", x)@far"]\n["stage","60e532d18926","far","AT_LEAST_ONCE",false,null]\n["action",72,4,"out(\"child\", x)@far"]\n["stage","92506f053904","far","AT_LEAST_ONCE",false,null]\n["action",98,4,"out(\"last\", x)@far"]\n["flow","5f41ed2731f5","RESUME",null]\n["stage","00fec616828f","default","EXACTLY_ONCE",true,null]\n["stage","082083b31ad3","far","EXACTLY_ONCE",true,null]\n["flow","e80d107d14bd","RESUME",null]\n["stage","370529caa4b1","far","EXACTLY_ONCE",true,null]\n["stage","ab7a1a000244","default","EXACTLY_ONCE",true,null]\n','\n',char(10)));
CREATE TABLE klaim_pause (program TEXT PRIMARY KEY);
CREATE TABLE klaim_meter (
    program TEXT NOT NULL, stage TEXT NOT NULL, name TEXT NOT NULL, total bigint NOT NULL,
    PRIMARY KEY (program, stage, name));
CREATE TABLE klaim_attempt (id INTEGER PRIMARY KEY AUTOINCREMENT, program TEXT NOT NULL, notable integer NOT NULL, json TEXT NOT NULL);
CREATE TABLE klaim_started (program TEXT NOT NULL, process TEXT NOT NULL, PRIMARY KEY (program, process));
CREATE TABLE klaim_generation (
    program TEXT NOT NULL, store TEXT NOT NULL, generation bigint NOT NULL, PRIMARY KEY (program, store));
CREATE TABLE klaim_stream (
  id TEXT PRIMARY KEY, program TEXT NOT NULL, flow TEXT NOT NULL, lane integer NOT NULL,
  plan_id TEXT NOT NULL, epoch bigint NOT NULL, phase TEXT NOT NULL, txid bigint NOT NULL,
  token bigint NOT NULL, done integer NOT NULL, retired bigint NOT NULL, retired_token bigint NOT NULL,
  UNIQUE (program, flow, lane));
INSERT INTO klaim_stream VALUES('4f0b277a-8fec-4036-a283-ffb734503f34','spawn','e80d107d14bd',0,'672cb3e3d158c9cf',1,'OPEN',0,0,0,0,0);
CREATE TABLE klaim_progress (
  stream TEXT NOT NULL, stage TEXT NOT NULL, program TEXT NOT NULL, origin TEXT NOT NULL,
  epoch bigint NOT NULL, txid bigint NOT NULL, token bigint NOT NULL, done integer NOT NULL,
  total integer NOT NULL, unconfirmed integer NOT NULL, onward_token bigint NOT NULL,
  PRIMARY KEY (stream, stage));
INSERT INTO klaim_progress VALUES('dd2a8b1f-6064-4fbb-be03-06ab92d04f9d','3480e672d3a7','spawn','c154cc1b-4d44-4614-a616-f1e73a5a2e78',1,0,0,0,0,0,0);
INSERT INTO klaim_progress VALUES('dd2a8b1f-6064-4fbb-be03-06ab92d04f9d','60e532d18926','spawn','c154cc1b-4d44-4614-a616-f1e73a5a2e78',1,0,0,0,0,0,0);
INSERT INTO klaim_progress VALUES('dd2a8b1f-6064-4fbb-be03-06ab92d04f9d','92506f053904','spawn','c154cc1b-4d44-4614-a616-f1e73a5a2e78',1,0,0,0,0,0,0);
INSERT INTO klaim_progress VALUES('04cffca2-74f8-4c0c-8d8e-633822623f98','082083b31ad3','spawn','c154cc1b-4d44-4614-a616-f1e73a5a2e78',1,0,0,0,0,0,0);
CREATE TABLE klaim_journal (
  stream TEXT NOT NULL, stage TEXT NOT NULL, txid bigint NOT NULL, part integer NOT NULL,
  token bigint NOT NULL, previous_token bigint NOT NULL, payload BLOB NOT NULL,
  PRIMARY KEY (stream, stage, txid, part));
CREATE TABLE klaim_ready (id INTEGER PRIMARY KEY, program TEXT NOT NULL, text_id TEXT NOT NULL, step integer NOT NULL, bindings TEXT NOT NULL, carried TEXT);
CREATE TABLE klaim_waiter (
  id INTEGER PRIMARY KEY AUTOINCREMENT, queue bigint NOT NULL, match_key TEXT NOT NULL, since_ms bigint NOT NULL, deadline_ms bigint,
  program TEXT NOT NULL, text_id TEXT NOT NULL, step integer NOT NULL, bindings TEXT NOT NULL, carried TEXT);
CREATE TABLE klaim_arrival (
  id INTEGER PRIMARY KEY AUTOINCREMENT, program TEXT NOT NULL, space TEXT NOT NULL, first_row bigint NOT NULL,
  last_row bigint NOT NULL, growing integer NOT NULL DEFAULT 0);
CREATE TABLE klaim_call (
  id INTEGER PRIMARY KEY AUTOINCREMENT, service TEXT NOT NULL, state TEXT NOT NULL, due_ms bigint NOT NULL, lease bigint,
  failures integer NOT NULL DEFAULT 0, program TEXT NOT NULL, text_id TEXT NOT NULL, step integer NOT NULL, bindings TEXT NOT NULL, carried TEXT);
CREATE TABLE klaim_cursor (
  program TEXT NOT NULL, locality TEXT NOT NULL, reached TEXT NOT NULL, PRIMARY KEY (program, locality));
CREATE TABLE klaim_dead (
  id INTEGER PRIMARY KEY AUTOINCREMENT, line integer NOT NULL, in_doubt integer NOT NULL, at_ms bigint NOT NULL, program TEXT NOT NULL, text_id TEXT NOT NULL, step integer NOT NULL, bindings TEXT NOT NULL, carried TEXT,
  cause TEXT NOT NULL, refused BLOB);
CREATE TABLE IF NOT EXISTS "klaim_fresh" (
  id INTEGER PRIMARY KEY,
  tuple TEXT NOT NULL,
  CONSTRAINT "a tuple is a JSON array with at least one field" CHECK (
    CASE WHEN typeof(tuple) = 'text' AND json_valid(tuple) THEN json_array_length(tuple) > 0 ELSE 0 END),
  CONSTRAINT "a tuple holds no NUL and no half of a surrogate pair" CHECK (instr(tuple, char(0)) = 0 AND (instr(tuple, '\u') = 0 OR NOT (
  instr(lower(replace(' ' || tuple, '\\', '__')), '\u0000') > 0
  OR replace(replace(replace(replace(replace(replace(replace(replace(lower(replace(' ' || tuple, '\\', '__')), '\ud8', char(1)), '\ud9', char(1)), '\uda', char(1)), '\udb', char(1)), '\udc', char(2)), '\udd', char(2)), '\ude', char(2)), '\udf', char(2)) GLOB '*' || char(1) || '??[^' || char(2) || ']*'
  OR replace(replace(replace(replace(replace(replace(replace(replace(lower(replace(' ' || tuple, '\\', '__')), '\ud8', char(1)), '\ud9', char(1)), '\uda', char(1)), '\udb', char(1)), '\udc', char(2)), '\udd', char(2)), '\ude', char(2)), '\udf', char(2)) GLOB '*[^' || char(1) || ']??' || char(2) || '*'))));
CREATE TABLE IF NOT EXISTS "space_far" (
  id INTEGER PRIMARY KEY,
  tuple TEXT NOT NULL,
  CONSTRAINT "a tuple is a JSON array with at least one field" CHECK (
    CASE WHEN typeof(tuple) = 'text' AND json_valid(tuple) THEN json_array_length(tuple) > 0 ELSE 0 END),
  CONSTRAINT "a tuple holds no NUL and no half of a surrogate pair" CHECK (instr(tuple, char(0)) = 0 AND (instr(tuple, '\u') = 0 OR NOT (
  instr(lower(replace(' ' || tuple, '\\', '__')), '\u0000') > 0
  OR replace(replace(replace(replace(replace(replace(replace(replace(lower(replace(' ' || tuple, '\\', '__')), '\ud8', char(1)), '\ud9', char(1)), '\uda', char(1)), '\udb', char(1)), '\udc', char(2)), '\udd', char(2)), '\ude', char(2)), '\udf', char(2)) GLOB '*' || char(1) || '??[^' || char(2) || ']*'
  OR replace(replace(replace(replace(replace(replace(replace(replace(lower(replace(' ' || tuple, '\\', '__')), '\ud8', char(1)), '\ud9', char(1)), '\uda', char(1)), '\udb', char(1)), '\udc', char(2)), '\udd', char(2)), '\ude', char(2)), '\udf', char(2)) GLOB '*[^' || char(1) || ']??' || char(2) || '*'))));
DELETE FROM sqlite_sequence;
CREATE INDEX klaim_attempt_by_program ON klaim_attempt (program, notable, id);
CREATE INDEX klaim_ready_by_program ON klaim_ready (program, (id + 0));
CREATE INDEX klaim_waiter_by_key ON klaim_waiter (queue, match_key, (id + 0));
CREATE INDEX klaim_waiter_by_deadline ON klaim_waiter (program, deadline_ms, id) WHERE deadline_ms IS NOT NULL;
CREATE INDEX klaim_arrival_by_program ON klaim_arrival (program, (id + 0));
CREATE INDEX klaim_call_by_due ON klaim_call (program, service, due_ms, id);
COMMIT;
