import { termOf } from '../terms';

export const STOP_WORDS = new Set(
  `a about after all also an and any are as at be been before being between both but by can could did do does done
  during each for from has have how i if in into is it its me my of on onto or our should so such than that the their
  them then there these they this those through to up using via vs was we were what when where whether which while who
  why will with within would you your`.split(/\s+/),
);

/** Each word, and how programmers shorten it. */
const SHORT_FORMS = `
  address:addr allocate:alloc application:app argument:arg asynchronous:async attribute:attr authentication:auth
  authorization:auth boolean:bool buffer:buf button:btn calculate:calc callback:cb certificate:cert character:char
  command:cmd compare:cmp configuration:config,conf,cfg connection:conn context:ctx convert:conv database:db
  declaration:decl definition:def delete:del dependency:dep deserialize:de destination:dest,dst dictionary:dict
  directory:dir document:doc documentation:doc environment:env error:err evaluate:eval execute:exec expression:expr
  extension:ext filesystem:fs format:fmt function:func,fn generate:gen identifier:id image:img index:idx
  information:info initialize:init integer:int internationalization:i18n,locale iterator:iter length:len library:lib
  manager:mgr maximum:max memory:mem message:msg minimum:min multiplexer:mux number:num object:obj operation:op
  option:opt package:pkg parameter:param password:passwd,pwd pointer:ptr position:pos previous:prev property:prop
  reference:ref remove:rm repository:repo request:req response:res,resp sequence:seq serialize:ser source:src
  specification:spec statement:stmt statistics:stat string:str synchronous:sync synchronize:sync system:sys
  temporary:temp,tmp transaction:tx,txn utility:util value:val variable:var vector:vec websocket:ws windows:win
`;

let related: Map<string, string[]> | undefined;

/** For a short form, it gives the long ones. */
export function shortFormsOf(term: string): string[] {
  if (!related) {
    related = new Map();
    for (const entry of SHORT_FORMS.trim().split(/\s+/)) {
      const [long = '', ...shorts] = entry.split(/[:,]/).map(termOf);
      related.set(long, [...(related.get(long) ?? []), ...shorts]);
      for (const short of shorts) related.set(short, [...(related.get(short) ?? []), long]);
    }
  }
  return related.get(term) ?? [];
}
