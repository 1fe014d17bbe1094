<template>
  <h1>Booking</h1>
  <kit-field />
  <kit-field />
</template>
