
А
F

service.version
1.4.0
(
deployment.environment.name	
stagingх

shop	*	
startedYИg хнц®*
split failed2%
exception.type
ZeroDivisionError2'
exception.message
division by zero2А
exception.stacktrace§
¤Traceback (most recent call last):
  File "/srv/app/send.py", line 44, in <module>
  File "/srv/app/send.py", line 26, in share
ZeroDivisionError: division by zero
Y ‹#хнц"*
mail server is downY,!$хнц