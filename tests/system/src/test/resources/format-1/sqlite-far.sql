PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE klaim_store (format integer NOT NULL, id TEXT NOT NULL);
INSERT INTO klaim_store VALUES(1,'2c8c9a09-09ed-454c-bada-c1c38aa0fe12');
CREATE TABLE klaim_space (name TEXT PRIMARY KEY);
INSERT INTO klaim_space VALUES('far');
CREATE TABLE klaim_text (
  program TEXT NOT NULL, id TEXT NOT NULL, source BLOB NOT NULL, PRIMARY KEY (program, id));
INSERT INTO klaim_text VALUES('shop','0fc680846aca8ed2',X'6e65776c6f63286f7264657273203a2073716c292e206e65776c6f63287061796d656e7473203a2073716c292e206e65776c6f63286e617073203a2073716c292e206e65776c6f632861736b73203a2073716c292e206e65776c6f63287175657374696f6e73203a2073716c292e0a6e65776c6f632863686172676573203a2073716c292e206e65776c6f6328726174696f73203a2073716c292e206e65776c6f63286c69737473203a2073716c292e206e65776c6f63286d6f766573203a2073716c292e206e65776c6f6328666172203a2073716c292e206e65776c6f6328646f6e65203a2073716c292e0a6e65776c6f632862696c6c696e67203a2073657276696365292e0a0a20206f7574282273746172746564222940646f6e650a7c20696e2821696429406f72646572732e20696e2869642c2021616d6f756e7429407061796d656e74732e206f7574282270616964222c2069642c20616d6f756e742940646f6e650a7c20696e2821696429406e6170732e20736c656570283764292e206f75742822776f6b65222c2069642940646f6e650a7c20696e28216964294061736b732e206e65776c6f63287265706c79292e206f757428226e6f7465222c20696429407265706c792e206f75742869642c207265706c7929407175657374696f6e732e0a2020696e2821616e7377657229407265706c792e20696e28216e6f74652c20696429407265706c792e206f75742822616e737765726564222c2069642c20616e737765722c206e6f74652940646f6e650a7c20696e2821636172642940636861726765732e206f75742863617264294062696c6c696e672e20696e283230302c205f294062696c6c696e672e206f7574282263686172676564222c20636172642940646f6e650a7c20696e28216e2940726174696f732e206f7574283132202f206e2940646f6e650a7c20696e28216e29406c697374732e20656163682869203d2072616e676528302c206e29292e2069662069203e3d20313030303030207468656e206f757428226368696c64222c20692940646f6e650a7c20696e2821696429406d6f7665732e0a20206f757428696429406661722e0a20206f757428226d6f766564222c2069642940646f6e650a');
CREATE TABLE klaim_plan (
  program TEXT NOT NULL, id TEXT NOT NULL, saved bigint NOT NULL, json TEXT NOT NULL,
  PRIMARY KEY (program, id));
INSERT INTO klaim_plan VALUES('shop','b55dcab9d8be98cb',5,replace('["plan","shop",1]\n["text","0fc680846aca8ed2"]\n["site","default","/tmp/format-1/main.db","0e1706df-54d8-4ee6-b8ca-e7df9e390f9b"]\n["site","far","/tmp/format-1/far.db","2c8c9a09-09ed-454c-bada-c1c38aa0fe12"]\n["locality","asks","default"]\n["locality","charges","default"]\n["locality","done","default"]\n["locality","far","far"]\n["locality","lists","default"]\n["locality","moves","default"]\n["locality","naps","default"]\n["locality","orders","default"]\n["locality","payments","default"]\n["locality","questions","default"]\n["locality","ratios","default"]\n["flow","38838324877b","TRIGGER",null]\n["stage","82b07e459884","default","EXACTLY_ONCE",false,null]\n["action",289,6,"in(!id)@orders"]\n["stage","911c71fc420c","default","EXACTLY_ONCE",false,null]\n["action",305,6,"in(id, !amount)@payments"]\n["action",331,6,"out(\"paid\", id, amount)@done"]\n["flow","2f6b2e51e089","TRIGGER",null]\n["stage","420b636b10af","default","EXACTLY_ONCE",false,null]\n["action",362,7,"in(!id)@naps"]\n["stage","ebd497c316fb","default","EXACTLY_ONCE",false,null]\n["action",387,7,"out(\"woke\", id)@done"]\n["flow","0371e9e27dc4","TRIGGER",null]\n["stage","0e53907c9aef","default","EXACTLY_ONCE",false,null]\n["action",410,8,"in(!id)@asks"]\n["stage","2391dd119c2b","default","EXACTLY_ONCE",false,null]\n["action",439,8,"out(\"note\", id)@reply"]\n["action",462,8,"out(id, reply)@questions"]\n["action",490,9,"in(!answer)@reply"]\n["action",509,9,"in(!note, id)@reply"]\n["action",530,9,"out(\"answered\", id, answer, note)@done"]\n["flow","a922f4516a0c","TRIGGER",null]\n["stage","cdfa3505fca0","default","EXACTLY_ONCE",false,null]\n["action",571,10,"in(!card)@charges"]\n["stage","04f88c20a279","default","EXACTLY_ONCE",false,null]\n["action",590,10,"out(card)@billing"]\n["action",629,10,"out(\"charged\", card)@done"]\n["flow","30fca3715f4e","TRIGGER",null]\n["stage","22fc40615100","default","EXACTLY_ONCE",false,null]\n["action",657,11,"in(!n)@ratios"]\n["stage","77ba9d3ba8d5","default","EXACTLY_ONCE",false,null]\n["action",672,11,"out(12 / n)@done"]\n["flow","044de3206b86","TRIGGER",null]\n["stage","971171acdfbe","default","EXACTLY_ONCE",false,null]\n["action",691,12,"in(!n)@lists"]\n["stage","0b4995ad895f","default","EXACTLY_ONCE",false,null]\n["action",748,12,"out(\"child\", i)@done"]\n["flow","bc0314cf32a5","TRIGGER",null]\n["stage","a1309015d194","default","EXACTLY_ONCE",false,null]\n["action",771,13,"in(!id)@moves"]\n["stage","36774edbfa62","far","EXACTLY_ONCE",false,null]\n["action",788,14,"out(id)@far"]\n["stage","063c70edaafe","default","EXACTLY_ONCE",false,null]\n["action",803,15,"out(\"moved\", id)@done"]\n["flow","1a7e85f43c02","RESUME",null]\n["stage","8dcb70fdf6cc","default","EXACTLY_ONCE",false,null]\n["stage","039b69c9b487","default","EXACTLY_ONCE",true,null]\n["action",267,5,"out(\"started\")@done"]\n["action",331,6,"out(\"paid\", id, amount)@done"]\n["action",387,7,"out(\"woke\", id)@done"]\n["action",509,9,"in(!note, id)@reply"]\n["action",530,9,"out(\"answered\", id, answer, note)@done"]\n["action",590,10,"out(card)@billing"]\n["action",629,10,"out(\"charged\", card)@done"]\n["stage","a2c68ce02c3b","far","EXACTLY_ONCE",true,null]\n["flow","78b72be430f3","RESUME",null]\n["stage","04fe583f1e4c","far","EXACTLY_ONCE",false,null]\n["stage","29280042c8d4","default","EXACTLY_ONCE",true,null]\n["action",267,5,"out(\"started\")@done"]\n["action",331,6,"out(\"paid\", id, amount)@done"]\n["action",387,7,"out(\"woke\", id)@done"]\n["action",509,9,"in(!note, id)@reply"]\n["action",530,9,"out(\"answered\", id, answer, note)@done"]\n["action",590,10,"out(card)@billing"]\n["action",629,10,"out(\"charged\", card)@done"]\n["stage","f3eb5139448f","far","EXACTLY_ONCE",true,null]\n["flow","2f98df011d55","CALLS","billing"]\n["stage","b17a73586cfc","default","EXACTLY_ONCE",false,null]\n["action",590,10,"out(card)@billing"]\n','\n',char(10)));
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
INSERT INTO klaim_stream VALUES('7f786ffb-2e7e-462f-9965-b3d714518ccd','shop','78b72be430f3',0,'b55dcab9d8be98cb',1,'OPEN',0,0,0,0,0);
CREATE TABLE klaim_progress (
  stream TEXT NOT NULL, stage TEXT NOT NULL, program TEXT NOT NULL, origin TEXT NOT NULL,
  epoch bigint NOT NULL, txid bigint NOT NULL, token bigint NOT NULL, done integer NOT NULL,
  total integer NOT NULL, unconfirmed integer NOT NULL, onward_token bigint NOT NULL,
  PRIMARY KEY (stream, stage));
INSERT INTO klaim_progress VALUES('52e986f1-d7e1-4829-b95f-f1d731c650d6','36774edbfa62','shop','0e1706df-54d8-4ee6-b8ca-e7df9e390f9b',1,1,-5197689869119637317,2,5,0,0);
INSERT INTO klaim_progress VALUES('4a82720f-8f7a-4cdd-8251-cb79c51be892','a2c68ce02c3b','shop','0e1706df-54d8-4ee6-b8ca-e7df9e390f9b',1,2,-4049177658833651618,0,0,0,-3468092954773101182);
INSERT INTO klaim_progress VALUES('7f786ffb-2e7e-462f-9965-b3d714518ccd','f3eb5139448f','shop','2c8c9a09-09ed-454c-bada-c1c38aa0fe12',1,0,0,0,0,0,0);
CREATE TABLE klaim_journal (
  stream TEXT NOT NULL, stage TEXT NOT NULL, txid bigint NOT NULL, part integer NOT NULL,
  token bigint NOT NULL, previous_token bigint NOT NULL, payload BLOB NOT NULL,
  PRIMARY KEY (stream, stage, txid, part));
INSERT INTO klaim_journal VALUES('4a82720f-8f7a-4cdd-8251-cb79c51be892','a2c68ce02c3b',2,0,-4049177658833651618,-1734940437753128416,X'');
INSERT INTO klaim_journal VALUES('52e986f1-d7e1-4829-b95f-f1d731c650d6','36774edbfa62',1,0,-5197689869119637317,0,X'5b2230666336383038343661636138656432222c3830332c302c226964225d0a5b302c315d0a5b302c325d0a');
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
INSERT INTO space_far VALUES(1,'[1]');
INSERT INTO space_far VALUES(2,'[2]');
DELETE FROM sqlite_sequence;
CREATE INDEX klaim_attempt_by_program ON klaim_attempt (program, notable, id);
CREATE INDEX klaim_ready_by_program ON klaim_ready (program, (id + 0));
CREATE INDEX klaim_waiter_by_key ON klaim_waiter (queue, match_key, (id + 0));
CREATE INDEX klaim_waiter_by_deadline ON klaim_waiter (program, deadline_ms, id) WHERE deadline_ms IS NOT NULL;
CREATE INDEX klaim_arrival_by_program ON klaim_arrival (program, (id + 0));
CREATE INDEX klaim_call_by_due ON klaim_call (program, service, due_ms, id);
COMMIT;
